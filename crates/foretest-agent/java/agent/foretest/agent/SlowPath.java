package foretest.agent;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * The JIT compiler does not inline this method. Otherwise each probe would carry it into the
 * project's methods, which then take far longer to compile and are too large to be inlined
 * themselves. The JVM heeds it from Java 9 on, under the name that the relocator gives it.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
@interface SlowPath {}
