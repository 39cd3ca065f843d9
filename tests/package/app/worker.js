import * as model from "./node_modules/swarmlens/pkg/index.js";
import { runJob } from "./job.js";

runJob(model).then(({ summary }) => postMessage(summary));
