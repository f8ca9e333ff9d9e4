// The server is asked first, as it knows more. What was saved stands in where it cannot be reached.

import { Failure, formOf, post, refusal, resultOf } from "../core/api.js";
import { wantedLanguages } from "../core/language.js";
import { saved } from "../offline/saved.js";

const PATIENCE_WITH_A_PACK_MS = 6000;

/**
 * @param {Attributes} fields
 * @param {AbortSignal} signal
 * @returns {Promise<Api["Answer"]>}
 */
export async function answerOfServer(fields, signal) {
  const form = formOf({ ...fields, language: wantedLanguages(), wait: 20 });
  const reply = await post("v1/recognize", form, { signal });
  const answer = reply.state ? (await resultOf(reply, signal)).answers[0] : reply;
  if (answer.error) throw refusal(answer.error);
  return answer;
}

/**
 * @template T
 * @param {(signal: AbortSignal) => Promise<T>} online
 * @param {(pack: Api["PackIndex"]) => T | Promise<T>} offline
 * @param {AbortSignal} [signal]
 */
export async function orSaved(online, offline, signal = new AbortController().signal) {
  const { pack } = saved() ?? {};
  if (!pack) return online(signal);
  const timeout = AbortSignal.timeout(PATIENCE_WITH_A_PACK_MS);
  try {
    return await online(AbortSignal.any([signal, timeout]));
  } catch (error) {
    signal.throwIfAborted();
    if (!timeout.aborted && !(error instanceof Failure && error.isPassing)) throw error;
    return offline(pack);
  }
}
