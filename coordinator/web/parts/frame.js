import { html } from "../core/view.js";

/** @param {{ sections?: Content, account?: Content, children: Content }} props */
export const Frame = ({ sections, account, children }) => html`
  <div class=${sections ? "curating" : ""}>
    <header id="masthead">
      <a class="brand" href="#/">
        <img src="page/icon.svg" alt="" />
        Viewcone
      </a>
      ${
        sections &&
        html`
          <nav id="sections" aria-label="Sections">${sections}</nav>
        `
      }
      <div id="account">${account}</div>
    </header>
    <main id="view" tabindex="-1">${children}</main>
  </div>
`;
