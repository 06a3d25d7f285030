#include "harness/lab/self_test.hpp"

#include <fmt/format.h>

#include "harness/support/errors.hpp"

namespace warpsmith {
namespace {

Case copy_kernel(const SourceFormat& format, bool planted) {
  std::string words(4 * size_t{kWarpSize}, '\0');
  for (size_t i = 0; i < words.size(); ++i) words[i] = static_cast<char>(i);
  return {.source = format.copy_kernel(planted),
          .kernel = "k",
          .launches = {{.shape = {}, .arguments = {{"in", words}, {"out", std::string(words.size(), kPoison)}}}},
          .expected = {{{words, words}}},
          .format = &format};
}

}  // namespace

void self_test(const Lab& lab) {
  // Where nothing runs, the planted fault is one that the compiler must see.
  const bool runs = lab.can().runs_kernels;
  const SourceFormat& format = *lab.compiler().info().source;
  std::array cases{copy_kernel(format, false), copy_kernel(format, true)};
  if (!runs) cases[1].source += "undeclared\n";
  const Outcomes outcomes = lab.run(pointers_to(cases), {&lab.compiler().witness(), 1}, {.build = {.minimal = true}});
  const Verdict right = judge(cases[0].expected, outcomes[0]);
  const Verdict planted = judge(cases[1].expected, outcomes[1]);
  if (right.kind || right.incomplete) {
    throw MachineError(fmt::format(
        "self-test: a kernel that only copies its input does not work on the {} target: {}; run `warpsmith doctor`",
        lab.target().name(), outcomes[0][0].detail.empty() ? "its output is wrong" : outcomes[0][0].detail));
  }
  const bool noticed =
      runs ? planted.mismatch && planted.mismatch->offset == 4 * 7 : planted.kind == Kind::CompilerReject;
  if (!noticed)
    throw MachineError(
        "self-test: a planted fault was not noticed, so a campaign would find nothing; run `warpsmith doctor`");
}

}  // namespace warpsmith
