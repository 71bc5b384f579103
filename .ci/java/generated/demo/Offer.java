package demo;

/** Stands in for a class that a fixture's build generates. */
final class Offer {
  static int price() {
    return 1;
  }
}
