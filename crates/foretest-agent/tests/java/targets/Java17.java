package targets;

final class Java17 {
  // expect Point[x=1]: uses one, not two
  static String recordToString() {
    return new Point(one()).toString();
  }

  // expect a label: uses toString
  static String concatenation() {
    return "a " + new Label();
  }

  // expect 2: uses two, not one
  static int switchExpression() {
    return switch ("b".length()) {
      case 0 -> one();
      default -> {
        try {
          yield two();
        } catch (RuntimeException never) {
          yield 0;
        }
      }
    };
  }

  // expect 1: uses x one
  static int pattern() {
    Shape shape = new Point(one());
    return shape instanceof Point point ? point.x() : two();
  }

  // expect 2: uses hidden two
  static int privateMethodOfNestmate() {
    return new Label().hidden();
  }

  static int one() {
    return 1;
  }

  static int two() {
    return 2;
  }

  sealed interface Shape permits Point {}

  record Point(int x) implements Shape {}

  static final class Label {
    private int hidden() {
      return two();
    }

    @Override
    public String toString() {
      return "label";
    }
  }
}
