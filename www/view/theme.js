// Light or dark: as the system has it, until the user chooses the other.

import { byId } from "../dom.js";
import { withStorage } from "../storage.js";

const KEY = "irscope-theme";

export function watchTheme() {
  const { dataset } = document.documentElement;
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const systemTheme = () => (prefersDark.matches ? "dark" : "light");
  const follow = () => (dataset.theme = withStorage((storage) => storage.getItem(KEY)) ?? systemTheme());
  follow();
  prefersDark.onchange = follow;
  byId("theme").onclick = () => {
    const theme = (dataset.theme = dataset.theme === "dark" ? "light" : "dark");
    withStorage((storage) => (theme === systemTheme() ? storage.removeItem(KEY) : storage.setItem(KEY, theme)));
  };
}
