import type { HTMLAttributes } from "react";
import type { Swarm } from "swarmlens";

declare module "react" {
  namespace JSX {
    interface IntrinsicElements {
      "swarm-view": HTMLAttributes<HTMLElement> & { swarm: Swarm };
    }
  }
}
