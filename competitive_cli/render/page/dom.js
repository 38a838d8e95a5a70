// Making elements and measuring text.

const byId = (id) => document.getElementById(id);
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const greatest = (numbers) => numbers.reduce((a, b) => Math.max(a, b), -Infinity);
const least = (numbers) => numbers.reduce((a, b) => Math.min(a, b), Infinity);

// Children are appended as nodes or as text, so a file's text never becomes markup.
function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function styled(node, property, value) {
  node.style.setProperty(property, value);
  return node;
}

const canvas = element("canvas").getContext("2d");
canvas.font = `600 100px ${getComputedStyle(document.body).fontFamily}`;

// In ems, and at its widest: bold, with tabular digits. Counting letters would misjudge Japanese.
function textWidth(text) {
  return canvas.measureText(text.replace(/\d/g, "0")).width / 100;
}

// The pieces between which a line may break; in Chinese and Japanese, nearly every letter is one.
const wordsOf = (text) => text.split(/(?<=[ _]|\S-)|(?=[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])/u);
const widestWord = (text) => greatest(wordsOf(text).map((word) => textWidth(word.trim())));
