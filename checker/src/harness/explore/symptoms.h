// What tells one failure from another, so that --keep-going can pass over those that it has listed.
#pragma once

#include <span>

#include "results/failure.h"
#include "scenario/definition.h"

namespace linsift::checker {

// Whether symptom_of() needs the failure's trace. For an illegal history, it needs its explanation.
bool symptom_needs_trace(FailureKind kind);

Symptom symptom_of(const Failure& failure);

// A symptom with more marks than a known one is that again: a deadlock with a bystander, say.
bool is_known(const Symptom& symptom, std::span<const Symptom> known);

}  // namespace linsift::checker
