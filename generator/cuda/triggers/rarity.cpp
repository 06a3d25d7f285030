#include "generator/cuda/triggers/rarity.hpp"

#include <map>
#include <ranges>

namespace warpsmith {
namespace {

struct Share {
  u32 percent;
  std::string_view triggers;
};

// Counted in 400 programs of the swarm profile of release 0.1. Stored findings were grouped by these figures, so
// none may change. A new trigger may be added.
// clang-format off
constexpr std::array kShares = std::to_array<Share>({
    {99, "add logic"},
    {98, "compare"},
    {97, "add>add"},
    {87, "add>compare"},
    {85, "logic>logic"},
    {83, "narrow"},
    {82, "add>logic loop"},
    {78, "div"},
    {75, "branch logic>add"},
    {69, "neg"},
    {67, "logic>compare mul"},
    {66, "select"},
    {63, "local-array"},
    {62, "shared"},
    {61, "shr"},
    {59, "compare>select"},
    {58, "add64"},
    {55, "add>narrow"},
    {53, "logic64"},
    {50, "logic>narrow narrow>add"},
    {48, "mul>add"},
    {46, "add>mul min_max"},
    {45, "add>div"},
    {41, "add64>add64"},
    {40, "shl struct"},
    {39, "predicate"},
    {38, "compare>predicate"},
    {37, "shr>logic"},
    {36, "barrier"},
    {35, "logic64>add64"},
    {33, "add>neg logic64>logic64 narrow>logic"},
    {32, "compare64 neg>add"},
    {31, "min_max>min_max mul64"},
    {30, "mul>logic neg>logic select>logic"},
    {29, "add>add64 logic>mul record-copy shr64"},
    {28, "logic>neg logic>shr shl64"},
    {27, "add>select logic>min_max narrow>mul select>add"},
    {26, "neg64"},
    {25, "add>logic64 mul_hi pointer"},
    {24, "add64>logic64 logic>select logic>shl shr>add"},
    {23, "add>min_max add>shr"},
    {22, "abs div>compare int_to_float narrow>neg"},
    {21, "mul24"},
    {19, "mul>mul neg>narrow shl64>logic64 shr>div"},
    {18, "add64>logic add>int_to_float div>add float_add"},
    {17, "add>shl logic>add64 mul>narrow shl>add"},
    {16, "add64>add add64>shr64 logic>logic64 neg>mul neg>neg"},
    {15, "logic64>logic logic>div min_max>add min_max>logic"},
    {14, "add>mul_hi float_to_int mul>compare packed_min_max2 shl>logic"},
    {13, "compare64>select dot logic64>mul64 narrow>select neg>min_max permute select>compare union"},
    {12, "add64>compare64 call logic64>add logic>mul_hi neg64>add64 neg>compare volatile"},
    {11, "abs>logic add>mul24 bit-field break clz compare>add float_bits mul64>add64 mul_hi>logic narrow>shr "
     "shl>narrow vector"},
    {10, "add>compare64 add>dot add>shl64 logic>shl64 min_max>compare mul24>logic narrow>abs narrow>compare "
     "narrow>int_to_float narrow>shl sad select>add64 select>select shr64>add shr64>logic"},
    {9, "add64>mul64 add64>select add>mul64 brev int_to_float>float_to_int last-block logic>mul24 min_max>narrow "
     "mul64>logic64 mul>neg narrow>add64 neg64>logic64 shr>compare shr>narrow"},
    {8, "add64>compare add64>mul add>packed_min_max2 average compare64>predicate ffs float_add>float_add "
     "float_add>float_bits float_add>float_to_int funnel int_to_float>float_add logic>compare64 logic>mul64 "
     "min_max64 mul24>add mul64>shr64 mul_hi>add neg>shr predicate>predicate shl>shr shr>shr"},
    {7, "abs64 abs>add add64>narrow add64>neg64 add>permute dot>add dot>logic goto-into-loop logic64>compare64 "
     "logic64>select logic>dot logic>int_to_float logic>neg64 min_max>select mul>min_max mul>select narrow>div "
     "narrow>min_max neg>add64 neg>div neg>select select>logic64 select>min_max select>mul select>neg "
     "shl64>add64 shl>shl shr64>add64 shr64>logic64"},
    {6, "abs>narrow add64>min_max add>neg64 add>sad bfe div>logic float_compare float_mul float_resize "
     "float_to_int>add float_to_int>logic logic64>compare logic64>min_max logic64>narrow logic>packed_min_max2 "
     "logic>permute logic>sad logic>shr64 mul24>narrow mul_hi64 mul_hi>mul_hi mul_hi>narrow narrow>narrow "
     "neg64>mul64 packed_abs2 packed_add2 packed_compare2 packed_compare4 packed_difference2 permute>add "
     "predicate>select select>div shr>shl shuffle switch"},
    {5, "add64>div add64>neg add>abs add>average add>funnel add>shr64 atomic_logic carry div64 dot>dot float_div "
     "int_to_float>float_bits logic64>neg64 logic>abs logic>funnel mul64>mul64 mul>div mul>logic64 mul>shr "
     "mul_wide narrow>logic64 narrow>pack neg64>neg64 neg>shl pack packed_average2 packed_average4 "
     "packed_difference4 packed_saturate2 packed_saturate4 popc sad>logic select>narrow select>shr shl>compare"},
    {4, "add64>shl64 add64>shr add>clz atomic_cas atomic_min_max block_vote brev>add clz>logic compare>neg "
     "div>div div>narrow dot>narrow float_to_int>narrow int_to_float>float_compare int_to_float>float_mul "
     "logic64>mul logic>average mul24>mul24 mul24>mul_hi mul>add64 mul>mul64 mul>shl mul_hi>mul24 "
     "narrow>compare64 narrow>mul_wide neg64>logic neg>dot packed_abs4 packed_add4 packed_min_max2>add "
     "packed_min_max2>logic packed_min_max2>packed_min_max2 packed_min_max4 permute>logic predicated sad>add "
     "saturate select>shl shr>neg shr>select shuffle>add syncwarp"},
    {3, "abs64>add64 abs>compare abs>min_max add64>shl add>bfe add>brev add>carry add>ffs add>packed_compare2 "
     "add>packed_compare4 atomic_add average>add average>logic brev>logic clz>add compare>block_vote "
     "dot>compare ffs>add float_add>float_resize float_compare>select float_min_max float_round float_sign "
     "float_sqrt float_to_int>int_to_float funnel>add int_to_float>float_div int_to_float>float_resize "
     "int_to_float>float_sign logic64>div logic64>int_to_float logic64>neg logic64>shr logic>carry logic>ffs "
     "logic>packed_compare2 logic>packed_compare4 lop3 min_max64>add64 min_max64>min_max64 min_max>div "
     "min_max>logic64 min_max>mul min_max>shr mul24>min_max mul64>add mul64>compare64 mul64>logic mul64>mul "
     "mul64>neg64 mul>dot mul_hi64>mul_hi64 narrow>mul24 narrow>mul64 narrow>mul_hi neg64>add neg>logic64 "
     "neg>mul24 neg>mul_hi neg>packed_min_max2 neg>sad packed_min_max2>narrow sad>narrow sad>sad select>abs "
     "select>mul24 select>mul_hi select>neg64 shl64>add shl64>compare64 shl64>logic shl>logic64 shl>min_max "
     "shl>mul shl>neg shl>select shr64>compare shr64>narrow shr64>select shr>min_max shr>mul unpack vote"},
    {2, "abs64>logic64 abs>abs abs>add64 abs>mul abs>mul_hi add64>abs64 add64>dot add64>int_to_float "
     "add64>min_max64 add64>mul24 add64>mul_hi add64>mul_hi64 add>bfi add>min_max64 add>mul_hi64 "
     "add>packed_abs2 add>packed_add2 add>packed_average2 add>packed_average4 add>packed_difference2 "
     "add>packed_saturate2 add>packed_saturate4 add>predicated atomic_exch atomic_min_max>add average>sad "
     "bfe>add bfe>logic bfe>narrow bfi block_vote>add block_vote>logic brev>brev brev>narrow clz>narrow "
     "compare64>add compare>vote copy div64>add64 div64>logic64 div>add64 div>compare64 div>neg div>select "
     "div>shl div>shr dot>neg dot>shr exp float_div>float_add float_fma float_mul>sin float_resize>float_add "
     "float_saturate float_to_int>add64 float_to_int>compare float_to_int>logic64 funnel>compare funnel>funnel "
     "funnel>logic funnel>narrow goto int_to_float>exp int_to_float>float_fma int_to_float>float_round "
     "int_to_float>float_sqrt int_to_float>select logic64>abs64 logic64>dot logic64>min_max64 logic64>mul24 "
     "logic64>shl logic64>shl64 logic64>shr64 logic>bfe logic>brev logic>clz logic>min_max64 logic>mul_hi64 "
     "logic>packed_average2 logic>packed_min_max4 logic>packed_saturate2 logic>packed_saturate4 "
     "logic>predicated match min_max64>logic min_max>add64 min_max>mul_hi min_max>neg min_max>packed_min_max2 "
     "mul24>add64 mul24>compare mul24>neg mul24>select mul64>compare mul64>narrow mul64>neg mul>brev mul>mul24 "
     "mul>mul_hi mul>permute mul>sad mul_hi64>add64 mul_hi>compare mul_hi>div mul_hi>logic64 mul_hi>min_max "
     "mul_hi>neg mul_hi>select narrow>dot narrow>neg64 narrow>shl64 neg64>compare neg64>narrow neg64>select "
     "neg>abs neg>average neg>mul64 neg>neg64 neg>permute packed_abs2>logic packed_abs4>narrow "
     "packed_compare2>logic packed_compare4>add packed_difference2>logic packed_difference4>add "
     "packed_min_max2>min_max packed_min_max4>logic packed_saturate4>add permute>funnel permute>narrow "
     "permute>neg popc>add predicate>add predicated>add sad>compare select>compare64 select>dot select>mul64 "
     "shl64>select shl64>shl64 shl>add64 shl>div shl>dot shl>mul24 shl>shuffle shr64>min_max shr64>shl64 "
     "shr64>shr64 shr>add64 shr>mul_hi shuffle>logic sin vote>shr"},
    {1, "abs64>abs64 abs64>compare64 abs64>min_max abs64>mul64 abs64>narrow abs>div abs>dot abs>logic64 abs>neg "
     "abs>packed_min_max2 abs>select abs>shl abs>shr add64>abs add64>average add64>brev add64>clz add64>div64 "
     "add64>permute add64>sad add>abs64 add>div64 add>float_bits add>lop3 add>packed_add4 "
     "add>packed_difference4 add>packed_min_max4 add>popc add>saturate add>shuffle atomic_cas>add "
     "atomic_logic>add atomic_logic>logic atomic_wrap average>average average>compare average>mul "
     "average>narrow average>select bfe>compare bfe>neg bfe>select bfe>shr bfi>add bfi>logic brev>add64 "
     "brev>logic64 brev>mul brev>select carry>add carry>add64 carry>logic clz>compare clz>min_max clz>neg "
     "compare64>block_vote compare64>neg div64>add div64>div64 div64>select div>div64 div>dot div>mul "
     "div>mul24 div>mul_hi div>shl64 dot>add64 dot>div dot>logic64 dot>min_max dot>mul dot>select dot>shl "
     "fence ffs>clz ffs>ffs ffs>logic ffs>narrow float_add>float_compare float_add>float_div "
     "float_add>float_min_max float_add>float_sqrt float_bits>add float_bits>float_add float_bits>int_to_float "
     "float_compare>int_to_float float_compare>predicate float_div>float_to_int float_fma>float_add "
     "float_fma>float_bits float_fma>float_to_int float_min_max>float_add float_min_max>float_to_int "
     "float_mul>float_add float_mul>float_to_int float_resize>float_compare float_resize>float_fma "
     "float_resize>float_resize float_resize>float_to_int float_round>float_add float_round>float_bits "
     "float_round>float_to_int float_saturate>float_add float_sign>float_add float_sign>float_bits "
     "float_sign>float_to_int float_sqrt>float_add float_sqrt>float_bits float_sqrt>float_compare "
     "float_sqrt>float_to_int float_to_int>div float_to_int>min_max float_to_int>mul float_to_int>mul64 "
     "float_to_int>neg float_to_int>packed_min_max2 float_to_int>permute float_to_int>select float_to_int>shl "
     "float_to_int>shr funnel>div funnel>min_max funnel>neg funnel>permute funnel>shl funnel>shr "
     "int_to_float>float_min_max int_to_float>float_saturate int_to_float>sin logic64>abs logic64>div64 "
     "logic64>funnel logic64>mul_hi logic64>mul_hi64 logic64>packed_average2 logic64>packed_difference4 "
     "logic64>packed_min_max2 logic64>permute logic64>sad logic>abs64 logic>bfi logic>div64 logic>float_bits "
     "logic>lop3 logic>match logic>packed_abs2 logic>packed_add2 logic>packed_add4 logic>packed_average4 "
     "logic>packed_difference2 logic>packed_difference4 logic>popc logic>shuffle logic>unpack lop3>logic "
     "lop3>narrow match>logic min_max64>add min_max64>logic64 min_max64>min_max min_max64>narrow "
     "min_max64>select min_max>abs min_max>average min_max>compare64 min_max>funnel min_max>int_to_float "
     "min_max>mul24 min_max>mul64 min_max>permute min_max>sad min_max>shl min_max>shl64 min_max>shr64 "
     "mul24>div mul24>dot mul24>logic64 mul24>mul mul24>mul64 mul24>shl mul24>shl64 mul24>shr mul64>div "
     "mul64>min_max mul64>sad mul64>select mul64>shuffle mul>average mul>bfe mul>compare64 mul>int_to_float "
     "mul>min_max64 mul>neg64 mul>shl64 mul_hi64>compare64 mul_hi64>logic mul_hi64>logic64 mul_hi64>narrow "
     "mul_hi>add64 mul_hi>mul mul_hi>mul_hi64 mul_hi>permute mul_hi>shl mul_hi>shr mul_wide>add "
     "mul_wide>compare mul_wide>narrow narrow>funnel narrow>min_max64 narrow>packed_average2 "
     "narrow>packed_min_max2 narrow>packed_min_max4 narrow>permute narrow>sad narrow>shr64 neg64>compare64 "
     "neg64>div neg64>min_max64 neg64>mul neg64>mul_hi64 neg64>neg neg64>shl64 neg64>shr64 neg>bfe neg>carry "
     "neg>compare64 neg>funnel neg>int_to_float neg>lop3 neg>packed_add2 neg>packed_compare4 neg>predicated "
     "neg>shl64 pack>add pack>compare pack>logic pack>mul_hi pack>narrow packed_abs2>add packed_abs2>narrow "
     "packed_abs4>add packed_abs4>logic packed_add2>add packed_add2>logic packed_add2>narrow "
     "packed_add2>select packed_add4>add packed_add4>logic packed_add4>narrow packed_average2>add "
     "packed_average4>add packed_average4>logic packed_compare2>add packed_compare4>logic "
     "packed_difference2>add packed_difference2>add64 packed_difference2>logic64 packed_difference4>compare "
     "packed_difference4>logic packed_difference4>narrow packed_difference4>select packed_min_max2>compare "
     "packed_min_max2>div packed_min_max2>logic64 packed_min_max2>mul packed_min_max2>neg "
     "packed_min_max2>select packed_min_max2>shl packed_min_max2>shl64 packed_min_max4>add "
     "packed_min_max4>narrow packed_min_max4>packed_min_max4 packed_saturate2>add packed_saturate2>compare "
     "packed_saturate2>logic packed_saturate4>logic permute>compare permute>min_max permute>mul permute>mul_hi "
     "permute>permute popc>logic predicate>logic predicated>logic recursion sad>average sad>min_max sad>mul "
     "sad>neg sad>select sad>shl sad>shr saturate>add saturate>logic select>atomic_cas select>average "
     "select>div64 select>ffs select>float_add select>float_bits select>float_to_int select>int_to_float "
     "select>packed_difference2 select>packed_difference4 select>packed_min_max2 select>permute select>sad "
     "select>shl64 select>shr64 shl64>compare shl64>div shl64>min_max shl64>mul shl64>mul64 shl64>narrow "
     "shl64>shl shl64>shr shl64>shr64 shl>clz shl>compare64 shl>mul64 shl>mul_hi shl>neg64 shl>packed_min_max2 "
     "shl>permute shl>sad shl>shl64 shr64>compare64 shr64>div shr64>dot shr64>mul shr64>mul64 shr64>neg "
     "shr64>neg64 shr64>shl shr64>shr shr>bfe shr>dot shr>int_to_float shr>mul24 shr>packed_min_max2 "
     "shr>permute shr>sad shr>shl64 shr>shr64 shuffle>float_to_int unpack>add vote>add warp_reduce "
     "warp_reduce>add"},
});
// clang-format on

}  // namespace

u32 percent_with(std::string_view trigger) {
  static const auto by_trigger = [] {
    std::map<std::string_view, u32> index;
    for (const Share& share : kShares) {
      for (const auto name : std::views::split(share.triggers, ' ')) {
        index.emplace(std::string_view(name.begin(), name.end()), share.percent);
      }
    }
    return index;
  }();
  const auto found = by_trigger.find(trigger);
  return found == by_trigger.end() ? 0 : found->second;
}

}  // namespace warpsmith
