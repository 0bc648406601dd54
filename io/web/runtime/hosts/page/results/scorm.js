// Talks to a learning system, as SCORM 1.2 has it.

/**
 * @import { Result } from "../../../state.js"
 * @typedef {Record<`LMS${"Initialize" | "Finish" | "Commit" | "GetValue" | "SetValue"}`, (...words: string[]) => string>} ScormApi
 */

/** In this window or the nearest above it. @param {Window & { API?: ScormApi }} window @returns {ScormApi | undefined} */
function apiAbove(window) {
  try {
    if (typeof window.API?.LMSInitialize === "function") return window.API;
  } catch {
    // That window is another site's, but one above it may be ours again.
  }
  return window.parent && window.parent !== window ? apiAbove(window.parent) : undefined;
}

/** As `0000:04:05`. @param {number} milliseconds */
function timeSpan(milliseconds) {
  const seconds = Math.round(milliseconds / 1000);
  const parts = [Math.min(seconds / 3600, 9999), (seconds / 60) % 60, seconds % 60];
  return parts.map((part, i) => `${Math.floor(part)}`.padStart(i ? 2 : 4, "0")).join(":");
}

/** None if the page was not opened from a learning system. */
export function openLesson() {
  const opener = window.opener ?? top?.opener;
  const api = apiAbove(window) ?? (opener ? apiAbove(opener) : undefined);
  return api && `${api.LMSInitialize("")}` === "true" ? new Lesson(api) : undefined;
}

export class Lesson {
  #began = Date.now();
  #api;

  /** @param {ScormApi} api It has been initialized. */
  constructor(api) {
    this.#api = api;
    this.learner = `${api.LMSGetValue("cmi.core.student_id")}`;
    this.isNewAttempt = `${api.LMSGetValue("cmi.core.entry")}` === "ab-initio";
    const isUntried = `${api.LMSGetValue("cmi.core.lesson_status")}` === "not attempted";
    this.#send({ ...(isUntried && { lesson_status: "incomplete" }), exit: "suspend" });
    const finish = () => {
      this.#send({});
      api.LMSFinish("");
    };
    addEventListener("pagehide", finish, { once: true });
  }

  /** Says whether the system took it. Its scores go from 0 to 100. @param {Result} result */
  report({ score, total, passed }) {
    const percent = Math.min(Math.max(total ? (100 * score) / total : 0, 0), 100);
    return this.#send({
      "score.min": "0",
      "score.max": "100",
      "score.raw": `${Number(percent.toFixed(2))}`,
      lesson_status: passed === null ? "completed" : passed ? "passed" : "failed",
      exit: "",
    });
  }

  /** @param {Record<string, string>} values */
  #send(values) {
    const all = { ...values, session_time: timeSpan(Date.now() - this.#began) };
    const answers = Object.entries(all).map(([name, value]) =>
      this.#api.LMSSetValue(`cmi.core.${name}`, value),
    );
    return [...answers, this.#api.LMSCommit("")].every((answer) => `${answer}` === "true");
  }
}
