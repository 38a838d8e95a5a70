// What is written in the map's cells. A cell is 1 across, and a line has a text, a size and an offset.

const TEXT_ROOM = 0.88;
const LINE_HEIGHT = 1.2;
const TILE_TEXT_SIZES = [0.17, 0.15, 0.13, 0.115];
const MOST_TITLE_LINES = 3;
const MOST_VALUE_LINES = 3;

const unitTitle = (unit) => data.prototypeClasses?.[unit] ?? unitName(unit);

// Lines of at most `room` ems, broken between words where that is possible.
function wrappedLines(text, room) {
  const fits = (line) => textWidth(line.trim()) <= room;
  const lines = [""];
  for (const piece of wordsOf(text).flatMap((word) => (fits(word) ? [word] : [...word]))) {
    if (fits(lines.at(-1) + piece)) lines[lines.length - 1] += piece;
    else lines.push(piece);
  }
  return lines.map((line) => line.trim());
}

// The middle goes, as names often differ last.
function shortenedLines(text, room, most) {
  const lines = wrappedLines(text, room);
  if (lines.length <= most) return lines;
  const end = [...text].slice(-Math.ceil(4 * room));
  while (textWidth(`…${end.join("")}`) > room) end.shift();
  return [...lines.slice(0, most - 1), `…${end.join("")}`];
}

// Each tile's title, and below it the layer's value, in the largest size that suits every tile.
function tileLines(layer) {
  const texts = data.hits.map((_, unit) => [unitTitle(unit), (layer.brief ?? layer.text)(unit)]);
  const lineCount = (text, size) => wrappedLines(text, TEXT_ROOM / size).length;
  const suits = (size) => texts.every(([title, value]) => lineCount(title, size) <= 2 && lineCount(value, size) === 1);
  const size = TILE_TEXT_SIZES.find(suits) ?? TILE_TEXT_SIZES.at(-1);
  return texts.map(([title, value]) => {
    const lines = [
      ...shortenedLines(title, TEXT_ROOM / size, MOST_TITLE_LINES).map((text) => ({ text, role: "title" })),
      ...shortenedLines(value, TEXT_ROOM / size, MOST_VALUE_LINES).map((text) => ({ text, role: "value" })),
    ];
    return lines.map((line, at) => ({ ...line, size, offset: (at - (lines.length - 1) / 2) * size * LINE_HEIGHT }));
  });
}

function markLines(layer, largestSize) {
  const marks = data.hits.map((_, unit) => (layer.mark && layer.colour(unit) ? layer.mark(unit) : ""));
  const size = Math.min(largestSize, TEXT_ROOM / greatest([...new Set(marks)].map(textWidth)));
  return marks.map((text) => (text ? [{ text, role: "value", size, offset: 0 }] : []));
}
