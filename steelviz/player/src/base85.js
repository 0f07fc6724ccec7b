/** The text that `packing.py` packed. @param {string} packed */
export function unpacked(packed) {
  const words = new DataView(new ArrayBuffer(((packed.length - 1) / 5) * 4));
  for (let from = 1, to = 0; to < words.byteLength; to += 4) {
    let word = 0;
    for (const end = from + 5; from < end; from++) {
      const code = packed.charCodeAt(from);
      word = word * 85 + code - (code > 92 ? 42 : code > 60 ? 41 : 40); // The digits skip codes 60 and 92.
    }
    words.setUint32(to, word);
  }
  const bytes = new Blob([words.buffer]).slice(0, words.byteLength - Number(packed[0]));
  return new Response(bytes.stream().pipeThrough(new DecompressionStream("gzip"))).text();
}
