// Messages between warpsmith and its child processes. Both ends come from one build, so there is no version.
// A message type lists its members in `wire()`, and is then packed and unpacked as a whole.
#pragma once

#include <unistd.h>

#include <cstdint>
#include <cstring>
#include <optional>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

namespace warpsmith::wire {

inline constexpr std::uint64_t kMaxMessageBytes = std::uint64_t{1} << 30;

struct Damaged : std::runtime_error {
  explicit Damaged(const std::string& how = "") : std::runtime_error("a child process sent a damaged message" + how) {}
};

/// Types that cannot have a `wire()` member specialize this.
template <class T>
struct Members {
  static auto of(auto& message) { return std::remove_cvref_t<decltype(message)>::wire(message); }
};

template <class T>
concept Sequence = requires(T t) { t.resize(0); };

template <Sequence T>
inline constexpr bool kOfNumbers = std::is_integral_v<typename T::value_type>;

template <class T>
void put(std::string& out, const T& value) {
  if constexpr (std::is_trivially_copyable_v<T>) {
    out.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (Sequence<T>) {
    put(out, std::uint64_t{value.size()});
    if constexpr (kOfNumbers<T>) {
      out.append(reinterpret_cast<const char*>(value.data()), value.size() * sizeof(value[0]));
    } else {
      for (const auto& element : value) put(out, element);
    }
  } else {
    std::apply([&](const auto&... member) { (put(out, member), ...); }, Members<T>::of(value));
  }
}

template <class T>
void get(std::string_view& in, T& value) {
  auto take = [&](void* to, size_t size) {
    if (size > in.size()) throw Damaged();
    std::memcpy(to, in.data(), size);
    in.remove_prefix(size);
  };
  if constexpr (std::is_same_v<T, bool>) {
    std::uint8_t byte = 0;
    take(&byte, sizeof byte);
    if (byte > 1) throw Damaged();
    value = byte != 0;
  } else if constexpr (std::is_trivially_copyable_v<T>) {
    take(&value, sizeof value);
  } else if constexpr (Sequence<T>) {
    std::uint64_t size = 0;
    take(&size, sizeof size);
    if (size > in.size()) throw Damaged();
    if constexpr (kOfNumbers<T>) {
      value.resize(size);
      if (size != 0) take(value.data(), size * sizeof(value[0]));
    } else {
      // One at a time, so that a wrong count claims no memory.
      for (value.clear(); size > 0; --size) get(in, value.emplace_back());
    }
  } else {
    std::apply([&](auto&... member) { (get(in, member), ...); }, Members<T>::of(value));
  }
}

/// The message with its length in front.
template <class T>
std::string pack(const T& message) {
  std::string out(sizeof(std::uint64_t), '\0');
  put(out, message);
  const std::uint64_t size = out.size() - sizeof size;
  std::memcpy(out.data(), &size, sizeof size);
  return out;
}

/// Whether there is a whole message, or a length that is not worth waiting for.
inline bool has_message(std::string_view stream) {
  std::uint64_t size = 0;
  if (stream.size() < sizeof size) return false;
  get(stream, size);
  return size <= stream.size() || size > kMaxMessageBytes;
}

/// Takes the first message off the stream, if it has arrived whole.
template <class T>
std::optional<T> unpack(std::string_view& stream) {
  if (!has_message(stream)) return std::nullopt;
  std::uint64_t size = 0;
  get(stream, size);
  if (size > kMaxMessageBytes) throw Damaged(": it is over the limit of 1 GiB");
  std::string_view body = stream.substr(0, size);
  stream.remove_prefix(size);
  T message{};
  get(body, message);
  if (!body.empty()) throw Damaged();
  return message;
}

/// A child's end: it reads messages from standard input, and answers on what was standard output. That now leads
/// to standard error, so a library's chatter cannot get into a message.
class Channel {
 public:
  Channel() : out_(::dup(STDOUT_FILENO)) { ::dup2(STDERR_FILENO, STDOUT_FILENO); }

  [[nodiscard]] int descriptor() const { return out_; }

  /// Nothing at the end of the input.
  template <class T>
  std::optional<T> receive() {
    std::string chunk(size_t{1} << 16, '\0');
    while (!has_message(pending_)) {
      const ssize_t got = ::read(STDIN_FILENO, chunk.data(), chunk.size());
      if (got <= 0) return std::nullopt;
      pending_.append(chunk, 0, static_cast<size_t>(got));
    }
    std::string_view rest = pending_;
    auto message = unpack<T>(rest);
    pending_.erase(0, pending_.size() - rest.size());
    return message;
  }

  template <class T>
  void send(const T& message) const {
    const std::string bytes = pack(message);
    for (size_t sent = 0; sent < bytes.size();) {
      const ssize_t written = ::write(out_, bytes.data() + sent, bytes.size() - sent);
      if (written < 0) ::_exit(1);
      sent += static_cast<size_t>(written);
    }
  }

 private:
  int out_;
  std::string pending_;
};

}  // namespace warpsmith::wire
