import { withQuery } from "../core/api.js";
import { useGet } from "../core/data.js";
import { html } from "../core/view.js";
import { labelOf } from "../core/words.js";
import { thumbnail } from "../parts/pictures.js";

const SHOWN = 4;

/**
 * A few photos to hold another against.
 * @param {{ id: string, landmark: string | null }[]} photos
 */
export const evidence = (photos) => html`
  <div class="evidence">
    ${photos.slice(0, SHOWN).map(
      ({ id, landmark }) => html`
        <figure key=${id}>
          ${thumbnail(id)}
          <figcaption class="muted clipped">${labelOf(landmark)}</figcaption>
        </figure>
      `,
    )}
  </div>
`;

/** @param {{ landmark?: string | null }} props */
export function Samples({ landmark }) {
  const { data } = useGet(!!landmark && withQuery("v1/photos", { landmark, limit: SHOWN }));
  return evidence(data?.items ?? []);
}
