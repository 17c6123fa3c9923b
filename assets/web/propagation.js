// Eq. 1 to 4 in the browser, so that pictures can follow a drag. This is the only part of the method that exists twice;
// tests/browser/test_propagation.py holds it to ucl/stages.

/**
 * @param {NeighbourTable} table
 * @param {number} k
 * @param {number} sigma
 */
export function weightsOf({ distances, nRows }, k, sigma) {
  const width = distances.length / nRows;
  const weights = new Float64Array(nRows * k);
  for (let row = 0; row < nRows; row++) {
    const nearest = distances[row * width];
    let total = 0;
    for (let a = 0; a < k; a++) {
      const distance = distances[row * width + a];
      const weight = Math.exp((nearest * nearest - distance * distance) / (2 * sigma * sigma));
      weights[row * k + a] = weight;
      total += weight;
    }
    for (let a = 0; a < k; a++) weights[row * k + a] /= total;
  }
  return weights;
}

/**
 * For each candidate, the neighbours' candidates of the same class that it hears, and how loudly.
 * @param {NeighbourTable} table
 * @param {Record<string, number>} settings
 */
function flowOf(table, { n_neighbors, sigma, beta }) {
  const { neighbours, rows, classes, nRows, nClasses } = table;
  const width = neighbours.length / nRows;
  const k = Math.min(n_neighbors, width);
  const weights = weightsOf(table, k, sigma);
  const position = new Int32Array(nRows * nClasses).fill(-1);
  for (let cell = 0; cell < rows.length; cell++) position[rows[cell] * nClasses + classes[cell]] = cell;
  const ends = new Int32Array(rows.length);
  const sources = new Int32Array(rows.length * k);
  const shares = new Float64Array(rows.length * k);
  for (let cell = 0, count = 0; cell < rows.length; ends[cell++] = count) {
    const row = rows[cell];
    const label = classes[cell];
    for (let a = 0; a < k; a++) {
      const source = position[neighbours[row * width + a] * nClasses + label];
      if (source < 0) continue;
      sources[count] = source;
      shares[count++] = beta * weights[row * k + a];
    }
  }
  return { ends, sources, shares };
}

/**
 * Whether the spectral norm of the change is under the tolerance, by power iteration.
 * @param {NeighbourTable} table
 * @param {Float64Array} change
 */
function hasSettled({ rows, classes, nRows, nClasses, tolerance }, change) {
  let direction = new Float64Array(nClasses);
  for (let cell = 0; cell < change.length; cell++) direction[classes[cell]] += change[cell] * change[cell];
  if (Math.max(...direction) >= tolerance ** 2) return false;
  direction = direction.map((length, label) => length * Math.cos(label));
  for (let step = 0; step < 20; step++) {
    const length = Math.hypot(...direction);
    if (!length) return true;
    const [image, next] = [new Float64Array(nRows), new Float64Array(nClasses)];
    for (let cell = 0; cell < change.length; cell++)
      image[rows[cell]] += (change[cell] * direction[classes[cell]]) / length;
    for (let cell = 0; cell < change.length; cell++) next[classes[cell]] += change[cell] * image[rows[cell]];
    if (Math.hypot(...next) >= tolerance ** 2) return false;
    direction = next;
  }
  return true;
}

/**
 * The confidence of each of the table's candidates.
 * @param {NeighbourTable} table
 * @param {Record<string, number>} settings
 */
export function propagate(table, settings) {
  const { rows, nRows, nClasses, maxRounds, tolerance } = table;
  const { ends, sources, shares } = flowOf(table, settings);
  const totals = new Float64Array(nRows);
  for (const row of rows) totals[row]++;
  const start = Float64Array.from(rows, (row) => 1 / totals[row]);
  const [current, mixed, change] = [start.slice(), start.slice(), start.slice()];
  const ownShare = 1 - settings.beta;
  for (let round = 0; round < maxRounds; round++) {
    totals.fill(0);
    for (let cell = 0, link = 0; cell < rows.length; cell++) {
      let heard = ownShare * start[cell];
      for (const end = ends[cell]; link < end; link++) heard += shares[link] * current[sources[link]];
      mixed[cell] = heard;
      totals[rows[cell]] += heard;
    }
    let squares = 0;
    for (let cell = 0; cell < rows.length; cell++) {
      change[cell] = mixed[cell] / totals[rows[cell]] - current[cell];
      current[cell] += change[cell];
      squares += change[cell] * change[cell];
    }
    // The spectral norm is at least the length of the average column, which rules out most rounds.
    if (squares < nClasses * tolerance ** 2 && hasSettled(table, change)) break;
  }
  return current;
}

/**
 * @param {number} confidence
 * @param {Record<string, number>} settings
 */
export function regionOf(confidence, { tau_low, tau_high }) {
  // The margin keeps a confidence that sits exactly on a cut from being rounded past it.
  return confidence > tau_high + 1e-9 ? "POSITIVE" : confidence < tau_low - 1e-9 ? "NEGATIVE" : "UNCERTAIN";
}
