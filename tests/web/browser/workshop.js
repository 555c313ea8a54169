// All tests on the project of test_browser.py. Those that add runs come last.

import "./truth.js";
import "./place.js";
import "./keyboard.js";
import "./library.js";
import "./predictions.js";
import "./runs.js";
import "./live.js";
