// The worker that the package starts by itself. The page sends the wasm, so that a bundle holds it once.
import { fromBase64 } from "../model/base64.js";
import { loadEngine } from "../model/engine.js";
import { parentEndpoint } from "../threads/endpoint.js";
import { serve } from "./serve.js";

serve(parentEndpoint(), (wasm = "") => loadEngine(() => fromBase64(wasm)));
