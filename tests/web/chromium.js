import { chromium } from "playwright-core";

/** Debian's, unless CHROMIUM names another. */
export const launch = () => chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });

export const laptop = { width: 1366, height: 768 };
