// "Save for offline": the size first, then the download.

import { t } from "../core/language.js";
import { html, shared } from "../core/view.js";
import { megabytes } from "../core/words.js";
import { button } from "../parts/controls.js";
import { ask } from "../parts/dialog.js";
import { icon } from "../parts/icons.js";
import { progressBar } from "../parts/notices.js";
import { reporting } from "../parts/toasts.js";
import { latest, missingOf, remove, save, sizeOf, useSaved } from "./saved.js";

const progress = shared(
  /** @type {{ done: number, total: number, stop: AbortController } | null} */ (null),
);

async function download() {
  const stop = new AbortController();
  progress.set({ done: 0, total: 0, stop });
  try {
    await save(stop.signal, (done, total) => progress.set({ done, total, stop }));
  } catch (error) {
    const isFull = error instanceof DOMException && error.name === "QuotaExceededError";
    throw isFull ? new Error(t("This phone has too little room.")) : error;
  } finally {
    progress.set(null);
  }
}

async function offer() {
  const size = megabytes(sizeOf(await missingOf(await latest())));
  ask({
    title: t("Save for offline"),
    content: html`
      <p>
        ${t("This downloads {size}. The page then names landmarks with no network, and fetches what has changed when it has one.", { size })}
      </p>
    `,
    verb: t("Save"),
    submit: () => void reporting(download),
  });
}

export function Saving() {
  const [kept, running] = [useSaved(), progress.use()];
  if (running) {
    const { done, total, stop } = running;
    const detail = total ? `${megabytes(done)} / ${megabytes(total)}` : "";
    return html`
      <div class="switch">
        ${progressBar(t("Saving…"), detail, done, total)} ${button(t("Cancel"), () => stop.abort())}
      </div>
    `;
  }
  if (!kept) return button([icon("inbox"), t("Save for offline")], offer);
  return html`
    <div class="switch">
      ${icon("check")}
      <span>
        ${t("Saved for offline")}
        <small class="muted">${megabytes(sizeOf([...kept.page, ...kept.pack.files]))}</small>
      </span>
      ${button(t("Remove"), remove)}
    </div>
  `;
}
