// The Streamlit component itself. It only hands its data to the map's code, which may load later.
export default function (component) {
  const hub = (globalThis.landuseHub ??= { parcels: new Map() });
  hub.parcels.set(component.parentElement, component);
  hub.deliver?.();
}
