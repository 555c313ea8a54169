// Highlighting for CUDA C++, PTX and SASS. The colours are in styles/code.css.

import { StreamLanguage } from "@codemirror/language";
import { cpp } from "@codemirror/legacy-modes/mode/clike";

const cudaKeyword =
  /^__(global|device|host|shared|constant|managed|restrict|forceinline|noinline|launch_bounds|grid_constant)__$/;
const cudaBuiltIn = /^(threadIdx|blockIdx|blockDim|gridDim|warpSize|__\w+|atomic[A-Z]\w+)$/;

export const cuda = StreamLanguage.define({
  ...cpp,
  token(stream, state) {
    const style = cpp.token(stream, state);
    if (style === "comment" || style === "string") return style;
    const word = stream.current();
    return cudaKeyword.test(word) ? "keyword" : cudaBuiltIn.test(word) ? "atom" : style;
  },
});

/** PTX and SASS alike: an optional predicate, an opcode with its modifiers, and operands. */
export const assembly = StreamLanguage.define<{ inOperands: boolean }>({
  startState: () => ({ inOperands: false }),
  token(stream, state) {
    if (stream.sol()) state.inOperands = false;
    if (stream.eatSpace()) return null;
    if (stream.match(/^\/\/.*/)) return "comment";
    if (stream.match(/^@!?%?\w+/)) return "meta";
    if (!state.inOperands && stream.match(/^[\w.:]+/)) {
      state.inOperands = true;
      return "keyword";
    }
    if (stream.match(/^(%[\w.]+|U?[RP](\d+|Z|T)\b|S?R_\w+|B\d+\b)/)) return "typeName";
    if (stream.match(/^-?\d[\w.+-]*/)) return "number";
    if (stream.match(/^(\$L|\.L)\w+/)) return "atom";
    if (!stream.match(/^[\w$]+/)) stream.next();
    return null;
  },
});
