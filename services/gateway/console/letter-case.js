// The services compare names as bytes, so a search tries the usual ways to write what was typed.

const MAX_WORDS = 5;
const MAX_SPELLINGS = 4;

/** As typed, lower case, UPPER CASE and Capitalised.
 * @param {string} text */
const caseForms = (text) => [...new Set([text, text.toLowerCase(), text.toUpperCase(),
  text.toLowerCase().replace(/(?<![\p{L}\p{N}])\p{L}/gu, (letter) => letter.toUpperCase())])];

/** @param {string[]} forms @param {(form: string) => Promise<unknown>} exists */
async function existing(forms, exists) {
  const found = await Promise.all(forms.map(exists));
  return forms.filter((_, index) => found[index]);
}

/** The form of a whole id that exists. What was typed comes first, and is also the last resort.
 * @param {string} text @param {(form: string) => Promise<unknown>} exists */
export const spellingOf = async (text, exists) => await exists(text) ? text
  : (await existing(caseForms(text).slice(1), exists))[0] ?? text;

/** The forms of a prefix that some name starts with. It goes word by word, so that "mug-xl" finds
 * "Mug-XL" at the cost of a few calls for each word.
 * @param {string} prefix @param {(form: string) => Promise<unknown>} exists */
export async function prefixSpellings(prefix, exists) {
  const words = prefix.split(/(?<=[^\p{L}\p{N}])(?=\p{L})/u);
  words.push(words.splice(MAX_WORDS - 1).join(""));
  let stems = [""];
  for (const word of words.filter(Boolean)) {
    const forms = stems.flatMap((stem) => caseForms(word).map((form) => stem + form));
    stems = (await existing(forms, exists)).slice(0, MAX_SPELLINGS);
  }
  return stems.sort();
}
