// Dumps of awkward shapes, at any size. `variant` changes one instruction, to give a diff something to find.

const lines = (count, line) => Array.from({ length: count }, (_, nth) => line(nth)).join("\n");
const define = (body, variant, name = "f") =>
  `define i32 @${name}(i32 %a, i1 %c) {\nentry:\n  %v0 = ${variant ? "sub" : "add"} i32 %a, 1\n${body}\n}\n`;

function nestedLoops(depth, variant) {
  const header = (n) =>
    `h${n}:\n  %i${n} = phi i32 [ 0, %${n ? `h${n - 1}` : "entry"} ], [ %n${n}, %l${n} ]\n  br label %${n + 1 < depth ? `h${n + 1}` : `l${n}`}`;
  const latch = (n) =>
    `l${n}:\n  %n${n} = add i32 %i${n}, 1\n  %c${n} = icmp slt i32 %n${n}, %a\n  br i1 %c${n}, label %h${n}, label %${n ? `l${n - 1}` : "end"}`;
  return define(`  br label %h0\n${lines(depth, header)}\n${lines(depth, latch)}\nend:\n  ret i32 %v0`, variant);
}

function irreducible(size, variant) {
  const block = (n) => `b${n}:\n  br i1 %c, label %b${n + 1}, label %b${(n * 7919 + 13) % size}`;
  return define(
    `  br i1 %c, label %b0, label %b${size >> 1}\n${lines(size, block)}\nb${size}:\n  ret i32 %v0`,
    variant,
  );
}

function bigSwitch(size, variant) {
  const cases = lines(size, (n) => `    i32 ${n}, label %b${n}`);
  const blocks = lines(size, (n) => `b${n}:\n  br label %end`);
  const phi = `%r = phi i32 [ 0, %entry ]${lines(size, (n) => `, [ ${n}, %b${n} ]`).replaceAll("\n", "")}`;
  return define(`  switch i32 %v0, label %end [\n${cases}\n  ]\n${blocks}\nend:\n  ${phi}\n  ret i32 %r`, variant);
}

/** For each shape, the larger of its two sizes, and what makes it. */
export const SHAPES = {
  "chain, LLVM": [
    1e6,
    (size, variant) =>
      define(`${lines(size, (n) => `  %v${n + 1} = mul i32 %v${n}, 3`)}\n  ret i32 %v${size}`, variant),
  ],
  "chain, DOT": [1e6, (size, variant) => `digraph {\n${lines(size + variant, (n) => `n${n} -> n${n + 1}`)}\n}\n`],
  "chain, FIRRTL": [
    5e5,
    (size, variant) =>
      `circuit M :\n  module M :\n    input n0 : UInt<8>\n${lines(size + variant, (n) => `    node n${n + 1} = not(n${n})`)}\n`,
  ],
  "uses of one node": [
    1e5,
    (size, variant) => define(`${lines(size, (n) => `  %u${n} = mul i32 %v0, ${n}`)}\n  ret i32 %v0`, variant),
  ],
  "cases of a switch": [1e5, bigSwitch],
  "nested loops": [1e4, nestedLoops],
  "blocks of an irreducible region": [1e5, irreducible],
  "tiny units": [1e5, (size, variant) => lines(size, (n) => define("  ret i32 %v0", variant && !n, `f${n}`))],
  "bytes in one line": [
    5e7,
    (size, variant) => define(`  call void asm "${"nop;".repeat(size / 4)}", ""()\n  ret i32 %v0`, variant),
  ],
};
