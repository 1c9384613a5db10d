import { part, remembered } from './dom.ts';

const STEPS: Record<string, number> = { ArrowLeft: 4, ArrowUp: 4, ArrowRight: -4, ArrowDown: -4 };

/** The side panel's size, by pointer or arrow keys. On a narrow screen the panel is below the stream. */
export function enableDivider(): void {
  const divider = part('divider');
  const stacked = matchMedia('(max-width: 700px)');
  let size = 0;
  function resize(percent: number) {
    size = Math.min(70, Math.max(15, Math.round(percent)));
    document.documentElement.style.setProperty('--panel', `${size}%`);
    divider.ariaValueNow = String(size);
    divider.ariaOrientation = stacked.matches ? 'horizontal' : 'vertical';
    remembered('panel', String(size));
  }
  resize(Number(remembered('panel')) || 32);

  divider.onkeydown = (event) => {
    const step = STEPS[event.key];
    if (step) event.preventDefault();
    resize(size + (step ?? 0));
  };
  divider.onpointerdown = ({ pointerId }) => divider.setPointerCapture(pointerId);
  divider.onpointermove = ({ pointerId, clientX, clientY }) => {
    const box = divider.parentElement?.getBoundingClientRect();
    if (!box || !divider.hasPointerCapture(pointerId)) return;
    resize(100 * (stacked.matches ? (box.bottom - clientY) / box.height : (box.right - clientX) / box.width));
  };
}
