// Stops a build that could not work, with one line. #error would go on to hundreds more.
#pragma once

#if __cplusplus < 202002L
#include "linsift needs C++20: compile this file with -std=c++20"
#endif

#include <version>

#if !defined(__GLIBCXX__) || !_GLIBCXX_USE_CXX11_ABI || defined(_GLIBCXX_DEBUG)
#include "linsift's API needs plain libstdc++: drop -stdlib and -D_GLIBCXX flags, or use linsift run"
#endif
