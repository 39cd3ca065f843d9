// Tells React's JSX of the elements. It registers nothing.
import type { DetailedHTMLProps, HTMLAttributes } from "react";
import type { SwarmProps, SwarmTag } from "./jsx.js";

type Attributes<Element> = DetailedHTMLProps<HTMLAttributes<Element>, Element>;
type Elements = { [Name in SwarmTag]: Attributes<HTMLElementTagNameMap[Name]> & SwarmProps<Name> };

declare module "react" {
  namespace JSX {
    interface IntrinsicElements extends Elements {}
  }
}
