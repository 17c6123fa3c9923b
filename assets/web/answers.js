// A student's progress through the course without a server. It stays in her browser, apart for each course on a host.

const KEY = `ucl-course ${new URL(".", location.href).pathname}`;
const VERSION = 1;
const FROM_WORST = [undefined, null, false, true];

/**
 * For each lesson that she has revealed, whether her prediction was right; null if she made none.
 * @returns {Map<string, boolean | null>}
 */
export function storedAnswers() {
  try {
    const { version, answers } = JSON.parse(localStorage.getItem(KEY) ?? "{}");
    return new Map(version === VERSION ? answers : []);
  } catch {
    return new Map(); // the browser allows no storage
  }
}

/**
 * A lesson keeps the best mark that it was ever given. Returns whether the browser stored it.
 * @param {string} slug
 * @param {boolean | null} isRight
 */
export function storeAnswer(slug, isRight) {
  const answers = storedAnswers();
  if (FROM_WORST.indexOf(isRight) > FROM_WORST.indexOf(answers.get(slug))) answers.set(slug, isRight);
  try {
    localStorage.setItem(KEY, JSON.stringify({ version: VERSION, answers: [...answers] }));
    return true;
  } catch {
    return false;
  }
}
