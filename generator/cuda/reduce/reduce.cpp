#include "generator/cuda/reduce/reduce.hpp"

#include "generator/cuda/edit/tidy.hpp"
#include "generator/cuda/program/text.hpp"
#include "generator/cuda/program/typing.hpp"
#include "generator/cuda/reference/reference.hpp"

namespace warpsmith {

void CudaRules::tidy(Program& program) {
  infer_types(program);
  remove_unused(program);
}

std::optional<std::vector<ExpectedOutput>> CudaRules::check(Program& program) {
  ReferenceResult result = guard_and_run(program);
  return result ? std::optional(std::move(result.outputs)) : std::nullopt;
}

size_t CudaRules::key(const Program& program) { return std::hash<std::string>{}(to_text(program)); }

}  // namespace warpsmith
