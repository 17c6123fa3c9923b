// Keeps a student's marks in her browser, apart for each course on a host. A lesson keeps its best mark.

const KEY = `ucl-course ${new URL(".", location.href).pathname}`;
const VERSION = 1;
const FROM_WORST = [undefined, null, false, true];

/**
 * @param {string | null} stored
 * @returns {[string, boolean | null][]}
 */
function marksIn(stored) {
  const { version, answers } = JSON.parse(stored ?? "{}");
  return version === VERSION ? answers : [];
}

addEventListener("message", ({ data: { attempt, ownMarks }, origin, source, ports: [port] }) => {
  if (source !== parent || (location.protocol !== "file:" && origin !== location.origin)) return;
  const answers = new Map();
  try {
    const given = attempt ? [[attempt.slug, attempt.isRight]] : [];
    for (const [slug, mark] of [...marksIn(localStorage.getItem(KEY)), ...marksIn(ownMarks), ...given]) {
      if (FROM_WORST.indexOf(mark) > FROM_WORST.indexOf(answers.get(slug))) answers.set(slug, mark);
    }
    localStorage.setItem(KEY, JSON.stringify({ version: VERSION, answers: [...answers] }));
    port.postMessage({ answers: [...answers], isStored: true });
  } catch {
    port.postMessage({ answers: [...answers], isStored: false }); // the browser allows no storage
  }
});

export {};
