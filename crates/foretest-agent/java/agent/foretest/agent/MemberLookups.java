package foretest.agent;

import java.util.Arrays;
import java.util.List;

/**
 * Says how much of a class a library depends on when it asks for the members. That is all of them,
 * unless the code that asks is listed here.
 */
final class MemberLookups {
  private static final String SPRING = "org.springframework.";

  /** They only hand the members on, so their caller decides. */
  private static final String[] HELPERS = {
    "foretest.agent.",
    "java.lang.Class.",
    SPRING + "util.ReflectionUtils",
    SPRING + "util.ClassUtils.getMethodOrNull",
    SPRING + "util.ClassUtils.getMethodIfAvailable",
    SPRING + "core.MethodIntrospector"
  };

  /** They pass over a member with no annotation, or only find again one that they were given. */
  private static final String[] GO_BY_ANNOTATIONS = {
    SPRING + "core.annotation.",
    SPRING + "core.type.StandardAnnotationMetadata",
    SPRING + "core.BridgeMethodResolver",
    SPRING + "util.ClassUtils.getMostSpecificMethod",
    SPRING + "util.ClassUtils.getInterfaceMethodIfPossible",
    SPRING + "util.ClassUtils.findInterfaceMethodIfPossible",
    SPRING + "beans.factory.annotation.AutowiredAnnotationBeanPostProcessor",
    SPRING + "beans.factory.annotation.InitDestroyAnnotationBeanPostProcessor",
    SPRING + "beans.factory.support.AbstractAutowireCapableBeanFactory.lambda$getTypeForFactory",
    SPRING + "beans.factory.support.DisposableBeanAdapter.inferDestroyMethod",
    SPRING + "context.annotation.CommonAnnotationBeanPostProcessor",
    SPRING + "context.event.EventListenerMethodProcessor",
    SPRING + "orm.jpa.support.PersistenceAnnotationBeanPostProcessor",
    SPRING + "scheduling.annotation.ScheduledAnnotationBeanPostProcessor",
    SPRING + "security.core.annotation.",
    SPRING + "web.servlet.handler.AbstractHandlerMethodMapping",
    SPRING + "web.servlet.mvc.method.annotation.RequestMappingHandlerAdapter",
    SPRING + "web.reactive.result.method.AbstractHandlerMethodMapping",
    SPRING + "web.method.annotation.ExceptionHandlerMethodResolver",
    SPRING + "boot.test.mock.mockito.DefinitionsParser",
    SPRING + "boot.test.mock.mockito.MockitoPostProcessor",
    SPRING + "test.context.bean.override.BeanOverrideHandler",
    "sun.reflect.annotation.AnnotationType"
  };

  /** A proxy or a mock passes a new method on, and code that has not changed cannot call that. */
  private static final String[] MAKE_PROXIES = {
    SPRING + "cglib.",
    SPRING + "aop.framework.CglibAopProxy",
    SPRING + "aop.framework.JdkDynamicAopProxy",
    "java.lang.reflect.Proxy",
    "sun.misc.ProxyGenerator"
  };

  /**
   * They make a bean from the members. If that still succeeds, its other methods work as before.
   */
  private static final String[] BUILD_BEANS = {
    SPRING + "data.repository.",
    SPRING + "data.jpa.repository.",
    SPRING + "data.projection.DefaultMethodInvokingMethodInterceptor",
    SPRING + "data.core.ReactiveWrappers",
    SPRING + "data.util.ReactiveWrappers",
    SPRING + "aop.support.AopUtils.canApply"
  };

  private static final List<String> MATCH_ANNOTATIONS =
      Arrays.asList(
          SPRING + "aop.TrueMethodMatcher",
          // It matches toString() in any class, whatever other methods that has.
          SPRING
              + "security.authorization.method.AuthorizeReturnObjectMethodInterceptor$MethodReturnTypePointcut",
          SPRING + "aop.support.annotation.AnnotationMethodMatcher",
          SPRING + "transaction.annotation.AnnotationTransactionAttributeSource",
          SPRING + "cache.annotation.AnnotationCacheOperationSource");

  /** Mockito's own, and what it reflects through. */
  private static final String[] MAKE_MOCKS = {
    "org.mockito.internal.creation.bytebuddy.", "net.bytebuddy.", "jdk.internal.reflect."
  };

  private static final String[] VALIDATORS = {
    "org.hibernate.validator.", "com.fasterxml.classmate."
  };
  private static final String XML_CONSTRAINTS =
      "org.hibernate.validator.internal.xml.mapping.MappingXmlParser";

  /** It publishes a repository's methods, and so calls new ones too. */
  private static final String DATA_REST =
      SPRING + "data.rest.core.config.RepositoryRestConfiguration";

  private MemberLookups() {}

  static Observation byLibrary(ProjectClass project, ThreadState state) {
    StackTraceElement[] frames = new Throwable().getStackTrace();
    String asker = askerOf(frames);
    if (isForProxy(asker, frames)) {
      return project.proxied;
    }
    boolean triesPointcut = asker.startsWith(SPRING + "aop.support.AopUtils.canApply");
    if (Callers.startsWithAny(asker, GO_BY_ANNOTATIONS)
        || validatesMethod(asker, frames)
        || triesPointcut && state.pointcutGoesByAnnotations) {
      return project.annotationsReadByLibrary;
    }
    if (Callers.startsWithAny(asker, BUILD_BEANS)
        && state.context.isInside(Observation.Kind.SPRING_CONTEXT)
        && !Libraries.defines(DATA_REST)) {
      return project.reflectedForContext;
    }
    project.isFullyReflected = true;
    return project.reflectedByLibrary;
  }

  /** Spring is about to hold a pointcut against every method of a bean. */
  static void tryingPointcut(Object pointcut) {
    ThreadState.current().pointcutGoesByAnnotations = goesByAnnotations(pointcut);
  }

  private static boolean goesByAnnotations(Object matcher) {
    String kind = LibraryFields.classOf(matcher);
    switch (kind.startsWith(SPRING) ? kind.substring(SPRING.length()) : "") {
      case "aop.support.ComposablePointcut":
      case "aop.support.annotation.AnnotationMatchingPointcut":
        return goesByAnnotations(LibraryFields.get(matcher, "methodMatcher"));
      case "aop.support.MethodMatchers$IntersectionMethodMatcher":
      case "aop.support.MethodMatchers$UnionMethodMatcher":
      case "aop.support.MethodMatchers$ClassFilterAwareUnionMethodMatcher":
        return goesByAnnotations(LibraryFields.get(matcher, "mm1"))
            && goesByAnnotations(LibraryFields.get(matcher, "mm2"));
      case "transaction.interceptor.TransactionAttributeSourcePointcut":
        return goesByAnnotations(LibraryFields.get(matcher, "transactionAttributeSource"));
      case "cache.interceptor.CacheOperationSourcePointcut":
        return goesByAnnotations(LibraryFields.get(matcher, "cacheOperationSource"));
      default:
        return MATCH_ANNOTATIONS.contains(kind);
    }
  }

  /** Bean Validation goes by annotations, unless an XML file names members. */
  private static boolean validatesMethod(String asker, StackTraceElement[] frames) {
    return Callers.startsWithAny(asker, VALIDATORS)
        && hasFrame(frames, SPRING + "validation.beanvalidation.MethodValidation")
        && !Libraries.defines(XML_CONSTRAINTS);
  }

  private static boolean hasFrame(StackTraceElement[] frames, String classPrefix) {
    for (StackTraceElement frame : frames) {
      if (frame.getClassName().startsWith(classPrefix)) {
        return true;
      }
    }
    return false;
  }

  private static boolean isForProxy(String asker, StackTraceElement[] frames) {
    if (Callers.startsWithAny(asker, MAKE_MOCKS) && hasFrame(frames, MAKE_MOCKS[0])) {
      return true;
    }
    boolean isGenerated = asker.contains(".$Proxy") || asker.contains("$MockitoMock$");
    boolean initialisesProxy =
        asker.contains(".CGLIB$STATICHOOK") || isGenerated && asker.endsWith(".<clinit>");
    return initialisesProxy || Callers.startsWithAny(asker, MAKE_PROXIES);
  }

  private static String askerOf(StackTraceElement[] frames) {
    for (StackTraceElement frame : frames) {
      String method = Callers.nameOf(frame);
      if (!Callers.startsWithAny(method, HELPERS)) {
        return method;
      }
    }
    return "";
  }
}
