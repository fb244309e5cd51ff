"""A safe, as a machine and in each language.

Every transition goes through `go`, which plants the fault that the variable FAULT names: `wrong3`
sends transition 3 to another state, and `missing3` refuses its event.
"""

TRANSITIONS = 6

MODEL = """
    machine safe for "FILE"::Safe {
      events close, pull, lock(mode: enum(day, night)), try_code(code: int)
      var tries: int in [0..1] = 0
      initial wide_open
      final alarm

      wide_open -> shut on close
      shut -> wide_open on pull
      shut -> locked on lock output "click"
      locked -> shut on try_code if code == 42 do tries = 0
      locked on try_code if code != 42 and tries < 1 do tries += 1
      locked -> alarm on try_code else
      forbid others
    }
"""

PYTHON = """
    import enum
    import os

    State = enum.Enum("State", "WIDE_OPEN SHUT LOCKED ALARM")


    class Mode(enum.Enum):
        DAY = 1
        NIGHT = 2


    class Safe:
        def __init__(self):
            self.state, self.tries = State.WIDE_OPEN, 0

        def go(self, number, source, target):
            fault = os.environ.get("FAULT")
            if self.state != source or fault == f"missing{number}":
                raise RuntimeError("not now")
            self.state = State(target.value % 4 + 1) if fault == f"wrong{number}" else target

        def close(self):
            self.go(1, State.WIDE_OPEN, State.SHUT)

        def pull(self):
            self.go(2, State.SHUT, State.WIDE_OPEN)

        def lock(self, mode: Mode):
            assert isinstance(mode, Mode)
            self.go(3, State.SHUT, State.LOCKED)
            return "click"

        def try_code(self, code):
            if code == 42:
                self.go(4, State.LOCKED, State.SHUT)
                self.tries = 0
            elif self.tries < 1:
                self.go(5, State.LOCKED, State.LOCKED)
                self.tries += 1
            else:
                self.go(6, State.LOCKED, State.ALARM)
"""

TYPESCRIPT = """
    enum State { WideOpen, Shut, Locked, Alarm }
    export enum Mode { Day, Night }

    export class Safe {
      private state: State = State.WideOpen;
      private tries = 0;

      private go(number: number, source: State, target: State) {
        const fault = process.env.FAULT;
        if (this.state !== source || fault === `missing${number}`) throw new Error("not now");
        this.state = fault === `wrong${number}` ? (target + 1) % 4 : target;
      }
      close() { this.go(1, State.WideOpen, State.Shut); }
      async pull() { this.go(2, State.Shut, State.WideOpen); }
      lock(mode: Mode): string {
        this.go(3, State.Shut, State.Locked);
        return "click";
      }
      tryCode(code: number) {
        if (code === 42) {
          this.go(4, State.Locked, State.Shut);
          this.tries = 0;
        } else if (this.tries < 1) {
          this.go(5, State.Locked, State.Locked);
          this.tries++;
        } else this.go(6, State.Locked, State.Alarm);
      }
    }
"""

GO = """
    package vault

    import (
        "errors"
        "fmt"
        "os"
    )

    type State uint8

    const (
        StateWideOpen State = iota
        StateShut
        StateLocked
        StateAlarm
    )

    type Mode int

    const (
        Day Mode = iota
        Night
    )

    type Safe struct {
        state State
        tries int
    }

    func NewSafe() *Safe { return &Safe{} }

    func (s *Safe) State() State { return s.state }

    func (s *Safe) move(number int, source, target State) error {
        fault := os.Getenv("FAULT")
        if s.state != source || fault == fmt.Sprint("missing", number) {
            return errors.New("not now")
        }
        s.state = target
        if fault == fmt.Sprint("wrong", number) {
            s.state = (target + 1) % 4
        }
        return nil
    }

    func (s *Safe) Close() error { return s.move(1, StateWideOpen, StateShut) }

    func (s *Safe) Pull() error { return s.move(2, StateShut, StateWideOpen) }

    func (s *Safe) Lock(mode Mode) (string, error) {
        return "click", s.move(3, StateShut, StateLocked)
    }

    func (s *Safe) TryCode(code uint16) error {
        if code == 42 {
            s.tries = 0
            return s.move(4, StateLocked, StateShut)
        } else if s.tries < 1 {
            s.tries++
            return s.move(5, StateLocked, StateLocked)
        }
        return s.move(6, StateLocked, StateAlarm)
    }
"""

JAVA = """
    package vault;

    public class Safe {
        public enum State { WIDE_OPEN, SHUT, LOCKED, ALARM }
        public enum Mode { DAY, NIGHT }

        private State state = State.WIDE_OPEN;
        private int tries;

        public State getState() { return state; }

        private void go(int number, State source, State target) {
            String fault = System.getenv("FAULT");
            if (state != source || ("missing" + number).equals(fault)) {
                throw new IllegalStateException("not now");
            }
            boolean isWrong = ("wrong" + number).equals(fault);
            state = isWrong ? State.values()[(target.ordinal() + 1) % 4] : target;
        }

        public void close() { go(1, State.WIDE_OPEN, State.SHUT); }

        public boolean pull() {
            if (state != State.SHUT) return false;
            go(2, State.SHUT, State.WIDE_OPEN);
            return true;
        }

        public String lock(Mode mode) {
            go(3, State.SHUT, State.LOCKED);
            return "click";
        }

        public void tryCode(long code) {
            if (code == 42) {
                go(4, State.LOCKED, State.SHUT);
                tries = 0;
            } else if (tries++ < 1) go(5, State.LOCKED, State.LOCKED);
            else go(6, State.LOCKED, State.ALARM);
        }
    }
"""

RUST = """
    #[derive(Clone, Copy, PartialEq)]
    pub enum State { WideOpen, Shut, Locked, Alarm }
    pub enum Mode { Day, Night }
    pub struct NotNow;

    pub struct Safe { state: State, tries: u8 }

    impl Safe {
        pub fn new() -> Self { Self { state: State::WideOpen, tries: 0 } }

        fn go(&mut self, number: u8, source: State, target: State) -> Result<(), NotNow> {
            let fault = std::env::var("FAULT").unwrap_or_default();
            if self.state != source || fault == format!("missing{number}") {
                return Err(NotNow);
            }
            let other = if target == State::Shut { State::Locked } else { State::Shut };
            self.state = if fault == format!("wrong{number}") { other } else { target };
            Ok(())
        }

        pub fn close(&mut self) -> Result<(), NotNow> { self.go(1, State::WideOpen, State::Shut) }

        pub fn pull(&mut self) -> bool { self.go(2, State::Shut, State::WideOpen).is_ok() }

        pub fn lock(&mut self, _mode: Mode) -> Result<&str, NotNow> {
            self.go(3, State::Shut, State::Locked).map(|()| "click")
        }

        pub fn try_code(&mut self, code: u32) -> Result<(), NotNow> {
            if code == 42 {
                self.tries = 0;
                return self.go(4, State::Locked, State::Shut);
            }
            self.tries += 1;
            match self.tries {
                1 => self.go(5, State::Locked, State::Locked),
                _ => self.go(6, State::Locked, State::Alarm),
            }
        }
    }
"""
