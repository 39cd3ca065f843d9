import * as model from "swarmlens/slim";
import wasmUrl from "swarmlens/swarmlens.wasm?url";
import { showJob } from "./job.js";

model.init(wasmUrl).then(() => showJob(model));
