// Gestures on their way to Python. One leaves the outbox only when Python has acknowledged it, so
// it outlasts a busy script, a dropped connection and a reload.

const RESEND_MS = 2000;

class Outbox {
  constructor(name) {
    this.name = `landuse outbox ${name}`;
    this.gestures = JSON.parse(sessionStorage.getItem(this.name) ?? "[]");
    this.underway = null;
    this.late = false;
  }

  keep(gestures) {
    this.gestures = gestures;
    try {
      sessionStorage.setItem(this.name, JSON.stringify(gestures));
    } catch {
      // Too large to store, as a lasso around a huge city can be. It is still sent.
    }
  }

  add(gesture) {
    const id = Array.from(crypto.getRandomValues(new Uint32Array(4)), (n) => n.toString(16).padStart(8, "0"));
    this.keep([...this.gestures, { ...gesture, id: id.join("") }]);
  }

  acknowledge(id) {
    const done = this.gestures.findIndex((gesture) => gesture.id === id);
    if (done < 0) return;
    this.keep(this.gestures.slice(done + 1));
    clearTimeout(this.underway);
    this.underway = null;
    this.late = false;
  }

  // Gestures made while a batch is underway go together in the next, so quick clicks cost one run.
  flush(send, onLate) {
    if (this.underway || !this.gestures.length) return;
    this.underway = setTimeout(() => {
      this.underway = null;
      this.late = true;
      onLate();
    }, RESEND_MS);
    send();
  }
}
