// A row as a small pie of its candidates, each with its share of the row's confidence.

/**
 * @param {Pen} pen
 * @param {number[]} centre
 * @param {number} radius
 * @param {[string, number][]} slices Each one's colour and share.
 */
export function paintPie(pen, [left, top], radius, slices) {
  let angle = -Math.PI / 2;
  for (const [colour, share] of slices) {
    if (share < 0.02) continue;
    pen.fillStyle = colour;
    pen.beginPath();
    pen.moveTo(left, top);
    pen.arc(left, top, radius, angle, angle + 2 * Math.PI * share);
    pen.fill();
    angle += 2 * Math.PI * share;
  }
}

/**
 * The values between two frames.
 * @param {ArrayLike<number>[]} frames
 * @param {number} position
 */
export function between(frames, position) {
  const [before, after] = [frames[Math.floor(position)], frames[Math.ceil(position)]];
  return Float32Array.from(before, (value, index) => value + (position % 1) * (after[index] - value));
}
