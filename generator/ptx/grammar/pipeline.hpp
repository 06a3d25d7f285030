// The grammar of the tensor cores, and of the pipelines that feed them.
#pragma once

#include "generator/ptx/grammar/maker.hpp"
#include "generator/ptx/machine/code.hpp"

namespace warpsmith::ptx {

/// A type of a matrix. A word of such elements has the `set` bits, and any of the `free` ones. Factors are then 2 to 4
/// in size and addends 8 to 15, so that sums of floats are exact.
struct Element {
  std::string_view name;
  u32 bits;
  u32 free;
  u32 set;

  [[nodiscard]] bool is_float() const { return set != 0; }
};

/// The types of A, B and their sum.
struct Product {
  Element a;
  Element b;
  Element sum;

  [[nodiscard]] std::string types() const { return fmt::format("{}.{}.{}", sum.name, a.name, b.name); }
};

/// How a tensor lies in global memory, and the box of it that one copy moves. Sizes count elements.
struct Tensor {
  struct Dimension {
    u32 size = 1;
    u32 box = 1;
    u32 step = 1;
    u32 stride = 0;  ///< In bytes.
  };

  u32 type;  ///< Its number in a tensor map.
  u32 swizzle = 0;
  std::vector<Dimension> dimensions{};

  [[nodiscard]] u32 bytes() const;
};

/// Products that add to one set of registers, trip after trip.
struct Chain {
  std::string name;
  Product product;
  u32 columns;
  bool holds_a;  ///< In registers.

  [[nodiscard]] u32 sums() const { return columns * product.sum.bits / 64; }
};

/// A ring of tiles in shared memory. Copies fill them ahead of a loop whose trips each read one.
struct Pipeline {
  enum class Reader : u8 { Loads, Warpgroup, TensorMemory };

  Reader reader = Reader::Loads;
  Product product{};
  std::vector<Chain> chains{};
  u32 pending = 0;         ///< So many of the last chains stay in flight into the next trip.
  bool has_roles = false;  ///< The first warpgroup only fills, and the others only read.
  u32 readers = kWarpgroup;
  u32 blocks = 1;  ///< Each block of a cluster fetches a piece of the tile for all.
  u32 stages = 2;
  u32 tile_bytes = 0;
  u32 pieces = 1;
  std::optional<Tensor> source{};  ///< Nothing: the copies are plain bulk copies.
  bool arrives_by_warp = false;
};

// products.cpp
Product draw_product(Random& random);
/// Gives the register a word of such elements, from a random one.
void confine(Maker& m, const std::string& name, const Element& element);
/// As in "{%a0, %a1}".
std::string vector_of(std::string_view stem, u32 count, u32 first = 0);
/// Mixes the registers into an output, and copies some of them to ordinary ones.
void take_results(Maker& m, std::string_view stem, u32 count);
/// Sets `name` to a descriptor of so many rows or columns, somewhere in the tile at `%tile`.
void describe(Maker& m, const Pipeline& p, std::string_view name, u32 lines, bool transposed);
void start_chains(Maker& m, const Pipeline& p);
void extend_chains(Maker& m, const Pipeline& p);
void end_chains(Maker& m, const Pipeline& p);

// tensors.cpp
u32 bytes_of_type(u32 type);
Tensor draw_tensor(Random& random, u32 type, u32 box_bytes);
/// Adds a parameter, with a buffer of random words of such elements.
void add_buffer(Maker& m, const std::string& name, u32 bytes, const Element& element);
/// The first warp makes the map of the buffer `name`. With `own`, each block has a tensor of its own there.
void make_map(Maker& m, const Tensor& tensor, const std::string& name, bool own);
/// The operand of a copy with that map. Its box may move with the register `trip`.
std::string place_in(Maker& m, const Tensor& tensor, const std::string& name, std::string_view trip, bool stores);

// tensor_memory.cpp
void allocate_tensor_memory(Maker& m, const Pipeline& p);
void use_tensor_memory(Maker& m, const Pipeline& p);
void free_tensor_memory(Maker& m, const Pipeline& p);

// pipeline.cpp
/// Gives the module a version that has all of this, and the target of this very chip if `specific`.
void require_recent_header(Maker& m, bool specific);
/// Adds variables to the module.
void declare(Maker& m, std::string variables);
/// Ordinary steps, at most so many.
void add_some_steps(Maker& m, u32 most);
/// Sets `%leads` in one lane of the warps for which `among` holds.
void choose_leader(Maker& m, std::string_view among);
void wait_at(Maker& m, const Pipeline& p, std::string_view gate, std::string_view parity);
/// A barrier for the threads that read tiles.
void join_readers(Maker& m, const Pipeline& p);
void join_cluster(Maker& m);

}  // namespace warpsmith::ptx
