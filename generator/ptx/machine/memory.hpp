// The state spaces and the generic addresses over them. Each object lies far from all others, so that an access
// which leaves it is seen.
#pragma once

#include <deque>
#include <functional>
#include <span>
#include <stdexcept>

#include "generator/ptx/machine/code.hpp"

namespace warpsmith::ptx {

/// The kernel does wrong. The message is the same for repeats of one failure.
struct KernelError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// What would stop the kernel on a GPU.
struct Fault : KernelError {
  enum class Cause : u8 { Other, IllegalAddress, Trap };

  explicit Fault(const std::string& message, Cause its_cause = Cause::Other, std::string its_place = "")
      : KernelError(message), cause(its_cause), place(std::move(its_place)) {}

  Cause cause;
  std::string place;  ///< In the user's source, where the sanitizer knows it.
};

struct Variable {
  Space space = Space::Global;
  u32 size = 0;
  std::string initial{};  ///< Its first bytes.
  /// Added to the address of a shared variable, so that the low bits in a matrix descriptor tell it from others.
  u32 skew = 0;
};

// Objects are numbered: dynamic shared memory, each argument's parameter and buffer, then the image's variables.
inline constexpr u32 kMaxArguments = 255;
inline constexpr u32 kDynamicShared = 1;
constexpr u32 parameter_object(size_t argument) { return static_cast<u32>(2 + (2 * argument)); }
constexpr u32 buffer_object(size_t argument) { return parameter_object(argument) + 1; }
inline constexpr u32 kFirstVariable = parameter_object(kMaxArguments);
inline constexpr u32 kMaxObjects = 0xf00;
/// Cooperative groups take the address of the shared memory that the driver reserves, and seldom use it.
inline constexpr u32 kReservedShared = kMaxObjects - 1;

inline constexpr u32 kMaxClusterBlocks = 8;
/// A shared variable of a cluster must end below this, with its skew.
inline constexpr u32 kSkewedBytes = 62 << 10;

/// Where a thread's local memory starts. The parameters of calls are part of it.
inline constexpr u32 kLocalBase = 0xf0100000;
inline constexpr u32 kMaxAlignment = 1024;

/// The most bytes that one object can have.
u32 largest_object(Space space);
/// Its address within its own space.
u64 address_of(u32 object, Space space);
u64 to_generic(u64 address, Space space);
u64 from_generic(u64 address, Space space);

enum class Access : u8 { Load, Store, Atomic, Mbarrier };

/// An access to the buffer of an argument, by a thread of the whole grid.
struct BufferAccess {
  u32 thread;
  u32 argument;
  u32 offset;
  u32 size;
  bool writes;
};
using AccessWatcher = std::function<void(const BufferAccess&)>;

/// Where an address leads.
struct Spot {
  Space space = Space::Generic;  ///< Generic: to no object.
  u32 object = 0;
  std::span<char> bytes{};  ///< All of the object.
  u64 offset = 0;           ///< It may lie outside.
  u32 rank = 0;             ///< Of the block whose shared memory it is.

  /// Tells the copies of a shared variable apart.
  [[nodiscard]] u32 instance() const { return object + (rank * kMaxObjects); }
};

/// The memory of a launch, or of all those of a program.
class Memory {
 public:
  /// More variables may be added while it lives. Each is set up when it is first touched.
  explicit Memory(const std::deque<Variable>& variables, u8 fill = kUnset)
      : variables_(variables), objects_(kFirstVariable), fill_(static_cast<char>(fill)) {}

  void place(u32 object, Space space, std::string_view bytes);
  [[nodiscard]] std::string_view contents(u32 object) const;
  /// New blocks find nothing of the last ones in shared memory. Those of a cluster each have their own.
  void start_blocks(u32 count);
  /// Shared addresses lead into this block from now on, unless they come from `in_block`.
  void run_block(u32 rank) { rank_ = rank; }
  [[nodiscard]] u64 in_block(u64 shared_address, u32 rank) const;
  /// The shared address with these low 18 bits, which are all that a matrix descriptor has. Throws Unsupported unless
  /// so many bytes from there on lie in just one variable.
  [[nodiscard]] u64 described(u32 low_bits, u32 bytes) const;

  /// `size` is a power of two up to 32, and `local` the thread's own memory. Throws Fault.
  char* reach(Space space, u64 address, u32 size, Access access, std::span<char> local);
  Spot spot(Space space, u64 address, std::span<char> local);
  Spot whole(u32 object);
  void start_launch();
  /// What global memory held at the launch, for an address that `reach` has allowed.
  [[nodiscard]] const char* as_launched(u64 address) const;
  [[nodiscard]] Space space_of(u64 generic_address) const;
  /// False once a store has just missed a buffer, which a GPU would let pass.
  [[nodiscard]] bool guards_intact() const { return guards_intact_; }

 private:
  struct Object {
    Space space = Space::Generic;  ///< Generic: it is not there.
    size_t size = 0;
    std::string bytes;
    std::string launched{};     ///< In global memory, the bytes before the first write; empty until then.
    u32 start = kMaxAlignment;  ///< Its address within the range of its number.
  };

  Object* find(u64 object);
  /// A shared object of one of several blocks. It has no bytes if the cluster lacks that block.
  Spot in_cluster(u32 object, u64 from_margin);

  const std::deque<Variable>& variables_;
  std::vector<Object> objects_;
  char fill_;
  u32 blocks_ = 1;
  u32 rank_ = 0;
  std::array<char, 32> guard_{};
  bool guards_intact_ = true;
};

}  // namespace warpsmith::ptx
