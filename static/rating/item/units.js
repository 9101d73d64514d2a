// Chinese and Japanese have no spaces, and a dictionary's guess at a word may be too wide.
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/u;
const BETWEEN_WORDS = /^[\s\p{P}\p{Cf}]+$/u;

const split = (text, granularity) =>
  Array.from(new Intl.Segmenter(undefined, { granularity }).segment(text), (part) => part.segment);

/**
 * The whole text in pieces that part no grapheme: {text, start, end, markable}. The offsets count
 * code points, as the server does, where a string's own length counts UTF-16 units.
 */
export function piecesOf(text) {
  let end = 0;
  return split(text, "word")
    .flatMap((word) => (UNSPACED.test(word) ? split(word, "grapheme") : word))
    .map((piece) => {
      const start = end;
      end += [...piece].length;
      return { text: piece, start, end, markable: !BETWEEN_WORDS.test(piece) };
    });
}
