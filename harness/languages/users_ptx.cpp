#include "harness/languages/users_ptx.hpp"

#include "generator/core/text.hpp"
#include "generator/ptx/form/entries.hpp"
#include "generator/ptx/language/users_kernels.hpp"
#include "generator/ptx/program/users_code.hpp"

namespace warpsmith {

std::vector<std::string> kernels_in_ptx(std::string_view text) {
  std::vector<std::string> names;
  for (const ptx::Entry& entry : ptx::entries_of(text).kernels) names.push_back(entry.name);
  return names;
}

TakenKernel take_ptx_kernel(std::string_view text, const std::string& kernel) { return ptx::take_kernel(text, kernel); }

bool has_users_kernel(std::string_view text) { return contains(text, fmt::format("//! {}\n", ptx::kPrivateNote)); }

}  // namespace warpsmith
