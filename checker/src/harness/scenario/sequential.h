// The specification of a test with no model: the container itself, run on one thread.
//
// A container cannot be copied or compared, so a state is the sequence of actions that led to it,
// and a step runs them all again on a new one. What has been run is remembered, in a trie.
#pragma once

#include "linsift/any_model.h"
#include "scenario/definition.h"
#include "scenario/judge.h"

namespace linsift::checker {

// Its operations have the test's own names. The definition must outlive it.
AnyModel sequential_model(const Definition& definition, RunAlone alone);

}  // namespace linsift::checker
