// All of linsift: tells whether a concurrent container is linearizable and, if it is not, gives the
// smallest scenario that shows it. Start at linsift/test.h.
#pragma once

// clang-format off
#include "linsift/toolchain.h"
// clang-format on
#include "linsift/check.h"
#include "linsift/gen.h"
#include "linsift/history_file.h"
#include "linsift/model.h"
#include "linsift/models.h"
#include "linsift/options.h"
#include "linsift/program.h"
#include "linsift/recorder.h"
#include "linsift/require.h"
#include "linsift/result.h"
#include "linsift/run_main.h"
#include "linsift/test.h"
