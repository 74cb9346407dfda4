// The package has no types of its own.
declare module "dmn-moddle" {
  export class DmnModdle {
    fromXML(xml: string): Promise<{ rootElement: unknown }>;
  }
}
