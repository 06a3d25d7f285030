// The table of forms. A row's words are a pattern, in which "{a,b}" stands for each of a and b.
//
// An operand names its type: `a`, `b` or `c` for the word's first, second or third, `w` for twice the first, or any
// other in full. Marks around it say more:
//   =  a result             %  never a constant        +  its register may be wider      !  may be negated
//   |  may be `d|p`         || must be `d|p`           @  may select a byte or a half    ~  counts bits
//   <N less than N          2x a vector of two         *  a vector if the word says so
// `#1-8` is an immediate in that range, and `[]` an address in the word's space.
#include <algorithm>

#include "generator/ptx/program/forms.hpp"

namespace warpsmith::ptx {
namespace {

using enum Theme;
using Rows = std::vector<FormRow>;

// clang-format off
// NOLINTBEGIN(bugprone-throwing-static-initialization): rows join these with `+`.
const std::string kInts = ".{u16,s16,u32,s32,u64,s64}";
const std::string kAllInts = ".{u8,s8,u16,s16,u32,s32,u64,s64}";
const std::string kLongInts = ".{u32,s32,u64,s64}";
const std::string kWords = ".{u32,s32}";
const std::string kBitTypes = ".{b16,b32,b64}";
const std::string kRound = ".{rn,rz,rm,rp}";
const std::string kToWhole = ".{rni,rzi,rmi,rpi}";
const std::string kOrder = ".{eq,ne,lt,le,gt,ge}";
const std::string kFloatOrder = ".{eq,ne,lt,le,gt,ge,equ,neu,ltu,leu,gtu,geu,num,nan}";
const std::string kCombine = ".{and,or,xor}";
const std::string kAllLanes = "#4294967295";
// NOLINTEND(bugprone-throwing-static-initialization)

Rows integer_rows() {
  return {
      {Arithmetic, 12, "{add,sub}" + kInts, "=a a a"},
      {Arithmetic, 2, "{add,sub}.sat.s32", "=a a a"},
      {Arithmetic, 6, "mul.{lo,hi}" + kInts, "=a a a"},
      {Arithmetic, 5, "mad.{lo,hi}" + kInts, "=a a a a"},
      {Arithmetic, 3, "mul.wide.{u16,s16,u32,s32}", "=w a a"},
      {Arithmetic, 3, "mad.wide.{u16,s16,u32,s32}", "=w a a w"},
      {Arithmetic, 2, "mul24.{lo,hi}" + kWords, "=a a a"},
      {Arithmetic, 2, "mad24.{lo,hi}" + kWords, "=a a a a"},
      {Arithmetic, 1, "{mad,mad24}.hi.sat.s32", "=a a a a"},
      {Arithmetic, 2, "sad" + kInts, "=a a a a"},
      {Arithmetic, 1, "{div,rem}" + kInts, "=a a a"},
      {Arithmetic, 2, "{div,rem}" + kInts, "=a a #1-260"},
      {Arithmetic, 7, "{abs,neg}.{s16,s32,s64}", "=a a"},
      {Arithmetic, 7, "{min,max}" + kInts, "=a a a"},
      {Arithmetic, 1, "{min,max}.relu.s32", "=a a a", 90},
      {Arithmetic, 4, "mov.{b16,b32,b64,u16,u32,u64,s16,s32,s64}", "=a a"},

      {Bits, 10, "{and,or,xor}" + kBitTypes, "=a a a"},
      {Bits, 4, "{not,cnot}" + kBitTypes, "=a a"},
      {Bits, 2, "lop3.b32", "=a a a a #0-255"},
      {Bits, 1, "lop3.{and,or}.b32", "=a|| a a a #0-255 %pred", 70, 1202},
      {Bits, 5, "shl" + kBitTypes, "=a a ~u32"},
      {Bits, 7, "shr.{b16,b32,b64,u16,u32,u64,s16,s32,s64}", "=a a ~u32"},
      {Bits, 3, "shf.{l,r}.{wrap,clamp}.b32", "=a a a ~u32"},
      {Bits, 3, "prmt.b32", "=a a a a"},
      {Bits, 2, "prmt.b32", "=a a a #0-65535"},
      {Bits, 1, "prmt.b32.{f4e,b4e,rc8,ecl,ecr,rc16}", "=a a a a"},
      {Bits, 2, "{popc,clz}.{b32,b64}", "=u32 a"},
      {Bits, 1, "brev.{b32,b64}", "=a a"},
      {Bits, 2, "bfind{,.shiftamt}" + kLongInts, "=u32 a"},
      {Bits, 3, "bfe" + kLongInts, "=a a ~u32<256 ~u32<256"},
      {Bits, 3, "bfi.{b32,b64}", "=a a a ~u32<256 ~u32<256"},
      {Bits, 1, "fns.b32", "=a a u32<32 ~s32"},
      {Bits, 2, "szext.{wrap,clamp}" + kWords, "=a a ~u32"},
      {Bits, 1, "bmsk.{wrap,clamp}.b32", "=a ~u32 ~u32"},

      {Carries, 5, "{add,sub}.cc" + kLongInts, "=a a a"},
      {Carries, 10, "{addc,subc}{,.cc}" + kLongInts, "=a a a"},
      {Carries, 2, "mad.{lo,hi}.cc" + kLongInts, "=a a a a"},
      {Carries, 4, "madc.{lo,hi}{,.cc}" + kLongInts, "=a a a a"},

      {Widths, 20, "cvt" + kAllInts + kAllInts, "=a+ b+"},
      {Widths, 2, "cvt.sat.{u8,s8}" + kInts, "=a+ b+"},
      {Widths, 2, "cvt.sat.{u16,s16}" + kLongInts, "=a+ b+"},
      {Widths, 1, "cvt.sat" + kWords + ".{u64,s64}", "=a+ b+"},
      {Widths, 2, "cvt.sat.{s8.u8,s16.u16,s32.u32,s64.u64,{u8,u16,u32,u64}.s8,{u16,u32,u64}.s16,{u32,u64}.s32,u64.s64}", "=a+ b+"},
      {Widths, 3, "mov.b32", "=b32 2xb16"},
      {Widths, 3, "mov.b32", "=2xb16 %b32"},
      {Widths, 3, "mov.b64", "=b64 2xb32"},
      {Widths, 3, "mov.b64", "=2xb32 %b64"},
      {Widths, 1, "mov.b64", "=b64 4xb16"},
      {Widths, 1, "mov.b64", "=4xb16 %b64"},
      {Widths, 1, "cvt.pack.sat.{u16,s16}.s32", "=b32 s32 s32", 75},
      {Widths, 1, "cvt.pack.sat.{u8,s8,u4,s4,u2,s2}.s32.b32", "=b32 s32 s32 b32", 75},

      {Packed, 4, "{add,min,max}.{u16x2,s16x2}", "=a a a", 90},
      {Packed, 1, "{min,max}.relu.s16x2", "=a a a", 90},
      {Packed, 2, "{dp4a,dp2a.lo,dp2a.hi}" + kWords + kWords, "=b32 a b b32"},
      {Packed, 3, "{vsub,vabsdiff,vmin,vmax}.{u32.u32.u32,s32.s32.s32}{,.sat}", "=a @%b @%c"},
      // The catalogue has video instructions that are wrong at every level. They are left out: with no equal form to
      // compare them with, their findings would stay suspect.
      {Packed, 1, "vadd.{u32.u32.u32,s32.s32.s32,s32.s32.s32.sat}", "=a @%b @%c"},
      {Packed, 1, "{vadd,vsub,vabsdiff,vmin,vmax}.{u32.u32.u32,s32.s32.s32}.add", "=a @%b @%c %a"},
      {Packed, 1, "{vshl,vshr}.{u32.u32,s32.s32}.u32.{clamp,wrap}", "=a @%b @%c"},
      {Packed, 1, "vset.{u32.u32,s32.s32}" + kOrder, "=u32 @%a @%b"},
      {Packed, 1, "vset.{u32,s32}.{u32,s32}" + kOrder + ".add", "=u32 @%a @%b %u32"},
      {Packed, 1, "vset.u32.{u32,s32}" + kOrder + ".{min,max}", "=u32 @%a @%b %u32"},
      {Packed, 2, "{vadd,vsub,vabsdiff,vmin,vmax}.{u32,s32}.{u32.s32,s32.u32}", "=a @%b @%c"},
      {Packed, 1, "{vadd,vsub,vabsdiff,vmin,vmax}.s32.s32.s32.sat.{min,max}", "=a @%b @%c %a"},
      {Packed, 1, "vmad.{u32.u32.u32,s32.s32.s32,s32.s32.u32}", "=a @%b @%c %a"},
      {Packed, 3, "{vadd,vsub,vabsdiff,vmin,vmax,vavrg}{2,4}.{u32.u32.u32,s32.s32.s32}{,.sat,.add}", "=a %b %c %a"},
      {Packed, 1, "vset{2,4}.{u32.u32,s32.s32}" + kOrder, "=u32 %a %b %u32"},
  };
}

/// Each comparison as `setp` and as `set`, alone and combined with a predicate.
void add_comparisons(Rows& rows, Theme theme, u32 weight, const std::string& order, const std::string& types) {
  const std::string results = ".{u32,s32,f32}";
  const std::string flush = types == ".f32" ? "{,.ftz}" : "";
  rows.push_back({theme, 4 * weight, "setp" + order + flush + types, "=pred| a a"});
  rows.push_back({theme, 2 * weight, "setp" + order + kCombine + flush + types, "=pred| a a !%pred"});
  rows.push_back({theme, 2 * weight, "set" + order + flush + results + types, "=a b b"});
  rows.push_back({theme, weight, "set" + order + kCombine + flush + results + types, "=a b b !%pred"});
}

Rows predicate_rows() {
  const std::string any = ".{b16,b32,b64,u16,u32,u64,s16,s32,s64,f32,f64}";
  Rows rows{
      {Predicates, 10, "{and,or,xor}.pred", "=a a a"},
      {Predicates, 5, "{not,mov}.pred", "=a a"},
      {Predicates, 16, "selp" + any, "=a a a %pred"},
      {Predicates, 4, "slct" + any + ".s32", "=a a a b"},
      {Floats, 3, "slct{,.ftz}" + any + ".f32", "=a a a b"},
      {Floats, 10, "selp.{f32,f64}", "=a a a %pred"},
      {Floats, 4, "testp.{finite,infinite,number,notanumber,normal,subnormal}.{f32,f64}", "=pred a"},
  };
  add_comparisons(rows, Predicates, 3, kOrder, kInts);
  add_comparisons(rows, Predicates, 1, ".{lo,ls,hi,hs}", ".{u16,u32,u64}");
  add_comparisons(rows, Predicates, 1, ".{eq,ne}", kBitTypes);
  add_comparisons(rows, Floats, 2, kFloatOrder, ".f32");
  add_comparisons(rows, Floats, 1, kFloatOrder, ".f64");
  return rows;
}

// ptxas may fuse a product and a sum if neither names a rounding. So every product names one.
Rows float_rows() {
  return {
      {Floats, 8, "{add,sub,mul}" + kRound + "{,.ftz}{,.sat}.f32", "=a a a"},
      {Floats, 6, "{add,sub,mul}.rn.f32", "=a a a"},
      {Floats, 4, "{add,sub}{.f32,.ftz.f32,.sat.f32,.f64}", "=a a a"},
      {Floats, 4, "{fma,mad}" + kRound + "{,.ftz}{,.sat}.f32", "=a a a a"},
      {Floats, 6, "{add,sub,mul}" + kRound + ".f64", "=a a a"},
      {Floats, 2, "{fma,mad}" + kRound + ".f64", "=a a a a"},
      {Floats, 1, "div" + kRound + "{.f32,.ftz.f32,.f64}", "=a a a"},
      {Floats, 1, "{rcp,sqrt}" + kRound + "{.f32,.ftz.f32,.f64}", "=a a"},
      {Floats, 22, "{abs,neg}{.f32,.ftz.f32,.f64}", "=a a"},
      {Floats, 3, "copysign.{f32,f64}", "=a a a"},
      {Floats, 6, "{min,max}{.f32,.ftz.f32,.f64}", "=a a a"},
      {Floats, 1, "{min,max}{,.ftz}.NaN.f32", "=a a a", 80},
      {Floats, 1, "{min,max}{,.ftz}{,.NaN}.xorsign.abs.f32", "=a a a", 86},
      {Floats, 3, "mov.{f32,f64}", "=a a"},
      {Floats, 2, "mov.b32", "=f32 %b32"},
      {Floats, 2, "mov.b32", "=b32 %f32"},
      {Floats, 1, "mov.b64", "=f64 %b64"},
      {Floats, 1, "mov.b64", "=b64 %f64"},
      {Floats, 1, "mov.b64", "=f64 2xb32"},
      {Floats, 1, "mov.b64", "=2xb32 %f64"},
      {Floats, 3, "{and,or,xor}.b32", "=f32 %f32 b32"},
      {Floats, 1, "{and,or,xor}.b64", "=f64 %f64 b64"},
      {Floats, 8, "cvt" + kRound + "{,.sat}{.f32,.f64}" + kAllInts, "=a b+"},
      {Floats, 8, "cvt" + kToWhole + "{,.ftz}{,.sat}" + kAllInts + ".f32", "=a+ b"},
      {Floats, 3, "cvt" + kToWhole + "{,.sat}" + kAllInts + ".f64", "=a+ b"},
      {Floats, 4, "cvt" + kToWhole + "{,.sat}.{f32.f32,f64.f64}", "=a b"},
      {Floats, 1, "cvt" + kToWhole + ".ftz{,.sat}.f32.f32", "=a b"},
      {Floats, 4, "cvt{,.ftz}{,.sat}.{f32,f64}.f32", "=a b"},
      {Floats, 1, "cvt{,.sat}.f64.f64", "=a b"},
      {Floats, 3, "cvt" + kRound + "{,.ftz}{,.sat}.f32.f64", "=a b"},

      {Approximate, 6, "{rcp,sqrt,rsqrt,sin,cos,lg2,ex2}.approx{,.ftz}.f32", "=approx a"},
      {Approximate, 1, "tanh.approx.f32", "=approx a", 75},
      {Approximate, 2, "div.{approx,full}{,.ftz}.f32", "=approx a a"},
  };
}

Rows half_rows() {
  const std::string halves = ".{f16,f16x2}";
  const std::string brains = ".{bf16,bf16x2}";
  return {
      {Halves, 8, "{add,sub,mul}.rn{,.ftz}{,.sat}" + halves, "=a a a"},
      {Halves, 3, "fma.rn{,.ftz}{,.sat}" + halves, "=a a a a"},
      {Halves, 1, "fma.rn{,.ftz}.relu" + halves, "=a a a a", 80},
      {Halves, 4, "{add,sub,mul}.rn" + brains, "=a a a", 90},
      {Halves, 2, "fma.rn{,.relu}" + brains, "=a a a a", 80},
      {Halves, 9, "{abs,neg}{,.ftz}" + halves, "=a a"},
      {Halves, 6, "{abs,neg}" + brains, "=a a", 80},
      {Halves, 4, "{min,max}{,.NaN}.{f16,f16x2,bf16,bf16x2}", "=a a a", 80},
      {Halves, 1, "{min,max}.ftz{,.NaN}" + halves, "=a a a", 80},
      {Halves, 1, "{min,max}{,.NaN}.xorsign.abs.{f16,f16x2,bf16,bf16x2}", "=a a a", 86},
      {Halves, 3, "setp" + kFloatOrder + "{,.ftz}.f16", "=pred a a"},
      {Halves, 1, "setp" + kFloatOrder + kCombine + "{,.ftz}.f16", "=pred a a !%pred"},
      {Halves, 2, "setp" + kFloatOrder + "{,.ftz}.f16x2", "=pred|| a a"},
      {Halves, 1, "setp" + kFloatOrder + kCombine + "{,.ftz}.f16x2", "=pred|| a a !%pred"},
      {Halves, 1, "setp" + kFloatOrder + ".bf16", "=pred a a", 90},
      {Halves, 1, "setp" + kFloatOrder + ".bf16x2", "=pred|| a a", 90},
      {Halves, 3, "set" + kFloatOrder + "{,.ftz}.{f16.f16,u16.f16,s32.f16,f16x2.f16x2,u32.f16x2,f16.f32}", "=a b b"},
      {Halves, 1, "set" + kFloatOrder + kCombine + ".{f16.f16,f16x2.f16x2,s32.f16x2}", "=a b b !%pred"},
      {Halves, 1, "set" + kOrder + ".f16" + kInts, "=a b b"},
      {Halves, 1, "set" + kFloatOrder + ".{u16.bf16,u32.bf16,bf16x2.bf16x2,u32.bf16x2,bf16.f32}", "=a b b", 90},
      {Halves, 5, "cvt" + kRound + "{,.ftz}{,.sat}.f16.f32", "=a b"},
      {Halves, 5, "cvt{,.ftz}{,.sat}.f32.f16", "=a b"},
      {Halves, 1, "cvt{.rn,.rz,.rm,.rp}{,.sat}.f16.f64", "=a b"},
      {Halves, 1, "cvt{,.sat}.f64.f16", "=a b"},
      {Halves, 2, "cvt" + kRound + "{,.sat}.f16" + kAllInts, "=a b+"},
      {Halves, 2, "cvt" + kToWhole + kAllInts + ".f16", "=a+ b"},
      {Halves, 1, "cvt" + kToWhole + "{,.sat}.f16.f16", "=a b"},
      {Halves, 3, "cvt.{rn,rz}{,.relu}.{f16,bf16}.f32", "=a b", 80},
      {Halves, 3, "cvt.{rn,rz}{,.relu}.{f16x2,bf16x2}.f32", "=a b b", 80},
      {Halves, 1, "cvt.{rn,rz}{,.relu}.satfinite.{f16,bf16}.f32", "=a b", 80, 1201},
      {Halves, 1, "cvt.{rn,rz}{,.relu}.satfinite.{f16x2,bf16x2}.f32", "=a b b", 80, 1201},
      {Halves, 3, "cvt.{f32,f64}.bf16", "=a b", 90},
      {Halves, 1, "cvt" + kRound + ".bf16.{f32,f64,f16}", "=a b", 90},
      {Halves, 1, "cvt" + kRound + ".bf16" + kInts, "=a b", 90},
      {Halves, 1, "cvt" + kToWhole + ".{u16,s16,u32,s32,u64,s64,bf16}.bf16", "=a b", 90},
      {Halves, 1, "cvt.rn.satfinite{,.relu}.{e4m3x2,e5m2x2}.f32", "=a b b", 90},
      {Halves, 1, "cvt.rn.satfinite{,.relu}.{e4m3x2,e5m2x2}.f16x2", "=a b", 90},
      {Halves, 1, "cvt.rn{,.relu}.f16x2.{e4m3x2,e5m2x2}", "=a b", 90},
      {Halves, 3, "selp.b16", "=f16 f16 f16 %pred"},
      {Halves, 2, "selp.b16", "=bf16 bf16 bf16 %pred"},
      {Halves, 2, "selp.b32", "=f16x2 f16x2 f16x2 %pred"},
      {Halves, 1, "selp.b32", "=bf16x2 bf16x2 bf16x2 %pred"},
      {Halves, 3, "mov.b32", "=f16x2 2xf16"},
      {Halves, 3, "mov.b32", "=2xf16 f16x2"},
      {Halves, 1, "mov.b32", "=bf16x2 2xbf16"},
      {Halves, 1, "mov.b32", "=2xbf16 bf16x2"},
      {Halves, 1, "mov.b16", "=f16 b16"},
      {Halves, 1, "mov.b16", "=b16 f16"},
      {Halves, 1, "mov.b32", "=b32 f16x2"},
      {Halves, 1, "mov.b32", "=f16x2 b32"},
      {Halves, 1, "mov.b32", "=bf16x2 b32"},
      {Halves, 1, "mov.b16", "=bf16 b16"},
      {Halves, 1, "{and,or,xor}.b16", "=f16 f16 b16"},
      {Halves, 1, "prmt.b32", "=f16x2 f16x2 f16x2 #0-30583"},
      {Halves, 2, "{add,sub}{,.ftz}{,.sat}" + halves, "=a a a"},
  };
}

Rows memory_rows() {
  const std::string scalars = ".{u8,s8,b8,u16,s16,b16,u32,s32,b32,u64,s64,b64,f32,f64}";
  const std::string vectors = ".{v2.{u8,s8,u16,s16,u32,s32,u64,f32,f64},v4.{u8,s8,u16,s16,b32,f32}}";
  const std::string usual = "{,.local,.shared,.global}";
  const std::string shared = "{,.shared,.global}";
  const std::string order = "{,.relaxed.cta,.relaxed.gpu,.release.gpu}";
  const std::string updates = ".{add.{u32,s32,u64,f32,f64},{min,max}.{u32,s32,u64,s64},{inc,dec}.u32,{and,or,xor}.{b32,b64}}";
  return {
      {Memory, 16, "ld" + usual + scalars, "=a+ []"},
      {Memory, 6, "ld" + usual + vectors, "=*a+ []"},
      {Memory, 16, "st" + usual + scalars, "[] a+"},
      {Memory, 6, "st" + usual + vectors, "[] %*a+"},
      {Memory, 5, "{ld.const,ld.param,ld.global.nc}" + scalars, "=a+ []"},
      {Memory, 2, "{ld.const,ld.param,ld.global.nc}" + vectors, "=*a+ []"},
      {Memory, 2, "ld.{volatile,relaxed.cta,acquire.gpu}" + shared + scalars, "=a+ []"},
      {Memory, 2, "st.{volatile,relaxed.cta,release.gpu}" + shared + scalars, "[] a+"},
      {Memory, 1, "ld.global.{ca,cg,cs,lu,cv,L1::evict_last,L1::no_allocate}" + scalars, "=a+ []"},
      {Memory, 1, "st.global.{wb,cg,cs,wt,L1::evict_first}" + scalars, "[] a+"},
      {Memory, 2, "ld.{volatile,relaxed.gpu,acquire.sys}" + shared + vectors, "=*a+ []"},
      {Memory, 2, "st.{volatile,relaxed.gpu,release.sys}" + shared + vectors, "[] %*a+"},
      {Memory, 1, "{ld.relaxed.gpu,ld.global.L2::128B}.{u16,u32,u64}", "=a+ []", 80},
      {Memory, 1, "ld.global.L2::{64B,128B,256B}.{v2.u32,v4.u32,v2.u64}", "=*a []", 80},
      {Memory, 1, "st.relaxed.gpu.{u16,u64}", "[] a+"},
      {Memory, 1, "ldu.global" + scalars, "=a+ []"},
      {Memory, 1, "nanosleep.u32", "#0-40"},
      {Memory, 1, "{membar.{cta,gl},fence.{sc,acq_rel}.{cta,gpu}}", ""},

      {Atomics, 10, "atom" + order + shared + updates, "=a [] a"},
      {Atomics, 6, "red" + order + shared + updates, "[] a"},
      {Atomics, 2, "atom" + order + shared + ".exch.{b32,b64}", "=a [] a"},
      {Atomics, 3, "atom" + order + shared + ".cas" + kBitTypes, "=a [] a a"},
      {Atomics, 1, "atom" + shared + ".add.noftz.{f16,f16x2}", "=a [] a"},
      {Atomics, 1, "red" + shared + ".add.noftz.{bf16,bf16x2}", "[] a", 90},
      {Atomics, 1, "atom" + shared + ".add.noftz.{bf16,bf16x2}", "=a [] a", 90},
      {Atomics, 1, "red" + shared + ".add.noftz.{f16,f16x2}", "[] a"},
      {Atomics, 1, "red.global.add.{v2,v4}.f32", "[] %*a", 90, 1201},
  };
}

Rows warp_rows() {
  const std::string bytes = ".{s8,u8}.{s8,u8}.s32";
  const std::string nibbles = ".{s4,u4}.{s4,u4}.s32";
  const std::string mma = "mma.sync.aligned.";
  return {
      {Warps, 8, "shfl.sync.{down,bfly,idx}.b32", "=a| a u32<32 #31 " + kAllLanes},
      {Warps, 3, "shfl.sync.up.b32", "=a| a u32<32 #0 " + kAllLanes},
      {Warps, 3, "shfl.sync.{up,down,bfly,idx}.b32", "=a| a u32<32 u32<8192 " + kAllLanes},
      {Warps, 6, "vote.sync.{all,any,uni}.pred", "=a !%a " + kAllLanes},
      {Warps, 4, "vote.sync.ballot.b32", "=a !%pred " + kAllLanes},
      {Warps, 1, "match.any.sync.{b32,b64}", "=b32 %a " + kAllLanes},
      {Warps, 1, "match.all.sync.{b32,b64}", "=b32| %a " + kAllLanes},
      {Warps, 4, "redux.sync.{{add,min,max}.{u32,s32},{and,or,xor}.b32}", "=a a " + kAllLanes, 80},
      {Warps, 1, "bar.warp.sync", kAllLanes},
      {Warps, 1, "{bar,barrier}.sync", "#0"},
      {Warps, 1, "{bar,barrier}.red.popc.u32", "=a #0 !%pred"},
      {Warps, 2, "{bar,barrier}.red.{and,or}.pred", "=a #0 !%pred"},

      {Matrices, 2, mma + "m8n8k16.row.col.s32" + bytes, "=2xb32 1x%b32 1x%b32 2x%b32", 75},
      {Matrices, 2, mma + "m16n8k16.row.col.s32" + bytes, "=4xb32 2x%b32 1x%b32 4x%b32", 80},
      {Matrices, 2, mma + "m16n8k32.row.col.s32" + bytes, "=4xb32 4x%b32 2x%b32 4x%b32", 80},
      {Matrices, 1, mma + "m8n8k32.row.col.s32" + nibbles, "=2xb32 1x%b32 1x%b32 2x%b32", 75},
      {Matrices, 1, mma + "m16n8k32.row.col.s32" + nibbles, "=4xb32 2x%b32 1x%b32 4x%b32", 80},
      {Matrices, 1, mma + "m16n8k64.row.col.s32" + nibbles, "=4xb32 4x%b32 2x%b32 4x%b32", 80},
      {Matrices, 2, "movmatrix.sync.aligned.m8n8.trans.b16", "=b32 %b32", 75},
      {Matrices, 1, "ldmatrix.sync.aligned.m8n8.x1{,.trans}.shared.b16", "=1xb32 []", 75},
      {Matrices, 1, "ldmatrix.sync.aligned.m8n8.x2{,.trans}.shared.b16", "=2xb32 []", 75},
      {Matrices, 1, "ldmatrix.sync.aligned.m8n8.x4{,.trans}.shared.b16", "=4xb32 []", 75},
      {Matrices, 1, "stmatrix.sync.aligned.m8n8.x1{,.trans}.shared.b16", "[] 1x%b32", 90},
      {Matrices, 1, "stmatrix.sync.aligned.m8n8.x4{,.trans}.shared.b16", "[] 4x%b32", 90},
  };
}
// clang-format on

}  // namespace

std::vector<FormRow> form_rows() {
  Rows all;
  for (auto* part : {integer_rows, predicate_rows, float_rows, half_rows, memory_rows, warp_rows})
    std::ranges::move(part(), std::back_inserter(all));
  return all;
}

}  // namespace warpsmith::ptx
