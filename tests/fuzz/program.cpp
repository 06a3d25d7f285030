// Program text is refused, or else it round-trips and every pass takes it.
#include "generator/cuda/emit/cuda.hpp"
#include "generator/cuda/mutate/mutate.hpp"
#include "generator/cuda/program/text.hpp"
#include "generator/cuda/reference/reference.hpp"
#include "tests/fuzz/target.hpp"

using namespace warpsmith;

namespace {

/// An atom, or a list with all in it.
std::string_view some_part(std::string_view text, Random& random) {
  const size_t first =
      std::min(text.find_first_not_of(" \n)", text.find_first_of(" \n(", random.below(text.size()))), text.size());
  size_t end = first;
  for (int depth = 0; end < text.size(); ++end) {
    if (depth == 0 && (text[end] == ' ' || text[end] == '\n' || text[end] == ')')) break;
    depth += (text[end] == '(' ? 1 : 0) - (text[end] == ')' ? 1 : 0);
  }
  return text.substr(first, end - first);
}

}  // namespace

extern "C" size_t LLVMFuzzerMutate(u8* data, size_t size, size_t room);

/// Changed bytes seldom get past the syntax, so most changes move whole parts.
extern "C" size_t LLVMFuzzerCustomMutator(u8* data, size_t size, size_t room, unsigned seed) {
  Random random(seed);
  if (size == 0 || random.percent(30)) return LLVMFuzzerMutate(data, size, room);
  const std::string_view text = fuzz::text_of(data, size);
  const std::string_view old = some_part(text, random);
  const std::string copy = random.percent(20) ? "" : std::string(some_part(text, random)) + " ";
  std::string changed(text);
  changed.replace(static_cast<size_t>(old.data() - text.data()), random.percent(25) ? 0 : old.size(), copy);
  return changed.copy(reinterpret_cast<char*>(data), room);
}

extern "C" int LLVMFuzzerTestOneInput(const u8* data, size_t size) {
  Program program;
  try {
    program = parse_program(fuzz::text_of(data, size));
  } catch (const MalformedProgram&) {
    return 0;
  }
  fuzz::expect(parse_program(to_text(program)) == program, "a program round-trips");
  to_cuda(program);
  // The reference's time grows with the threads, and its code is the same for all of them.
  if (program.shape.threads() * program.input_sets > 256 || !guard_and_run(program)) return 0;
  fuzz::expect(static_cast<bool>(run_reference(program)), "one run finds all the guards");
  // A corpus may hold programs that no grammar made.
  Random random(size);
  for (const auto& child : {mutate(program, {}, random), splice(program, program, {}, random)})
    fuzz::expect(!child || parse_program(to_text(*child)) == *child, "a mutant round-trips");
  return 0;
}
