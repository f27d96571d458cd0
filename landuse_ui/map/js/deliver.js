// Opens the parcels that Python sends (see parcels.py) and passes them to the maps.

const hub = (globalThis.landuseHub ??= { parcels: new Map() });
const shapesByKey = new Map();
const ARRAYS = { uint8: Uint8Array, uint32: Uint32Array, float32: Float32Array };

function unpack(data) {
  let at = 4 + new DataView(data.buffer, data.byteOffset).getUint32(0, true);
  const { arrays, ...fields } = JSON.parse(new TextDecoder().decode(data.subarray(4, at)));
  for (const [name, type, bytes] of arrays) {
    // The data is not aligned for wider types, so each array is copied out.
    fields[name] = new ARRAYS[type](data.slice(at, (at += bytes)).buffer);
  }
  return fields;
}

hub.deliver = () => {
  for (const [parent, component] of hub.parcels) {
    const parcel = unpack(component.data);
    if (parcel.kind === "shapes" && !shapesByKey.has(parcel.key)) {
      shapesByKey.set(parcel.key, new Shapes(parcel));
      hub.parcels.delete(parent);
      return hub.deliver();
    }
    if (parcel.kind === "paint" && parent.isConnected) {
      if (!shapesByKey.has(parcel.shapes)) continue;
      // A map that a page left behind is used again, as a new WebGL context is slow to start.
      let map = maps.find(({ root }) => root.parentNode === parent) ?? maps.find(({ root }) => !root.isConnected);
      if (!map) maps.push((map = new CellMap()));
      map.receive(component, parcel, shapesByKey.get(parcel.shapes));
    }
    hub.parcels.delete(parent);
  }
};

// Only its own page saves a map's gestures, so a link to another page waits for them.
addEventListener(
  "click",
  (event) => {
    const [link, map] = [event.target.closest(".st-key-navigation a"), maps.find(({ saving }) => saving)];
    if (!link || !map) return;
    event.preventDefault();
    event.stopPropagation();
    map.heldLink = link;
  },
  true,
);

addEventListener("beforeunload", (event) => {
  if ([...outboxes.values()].some(({ late }) => late)) event.preventDefault();
});

export default function ({ data }) {
  hub.style ??= document.head.appendChild(element("style", "", data));
  hub.deliver();
}
