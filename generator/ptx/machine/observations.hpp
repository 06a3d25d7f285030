// What a run under the sanitizer has got to, whether or not it ends well.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "generator/ptx/machine/code.hpp"

namespace warpsmith::ptx {

class Observations {
 public:
  /// An access that has missed its object.
  struct Overrun {
    u32 object;
    i64 offset;
  };

  u64 steps = 0;
  std::optional<Overrun> overrun;

  void mark(const Code& code, size_t instruction) {
    if (&code != last_code_) {
      last_code_ = &code;
      last_marks_ = ran_.try_emplace(&code, code.instructions.size()).first->second.data();
    }
    last_marks_[instruction] = 1;
  }

  /// An instruction has run once its guard has held. A branch has also run if it was not taken.
  [[nodiscard]] bool has_run(const Code* code, size_t instruction) const {
    const auto found = ran_.find(code);
    return found != ran_.end() && found->second.at(instruction) != 0;
  }

 private:
  std::map<const Code*, std::vector<u8>> ran_;
  const Code* last_code_ = nullptr;
  u8* last_marks_ = nullptr;
};

}  // namespace warpsmith::ptx
