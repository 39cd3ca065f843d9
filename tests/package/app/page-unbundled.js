import * as model from "./node_modules/swarmlens/pkg/index.js";
import { showJob } from "./job.js";

showJob(model);
