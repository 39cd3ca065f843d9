// `swarmlens/swarmlens.worker.js`: the worker as a file, for a host that starts it.
import { init } from "../index.js";
import { parentEndpoint } from "../threads/endpoint.js";
import { serve } from "./serve.js";

serve(parentEndpoint(), init);
