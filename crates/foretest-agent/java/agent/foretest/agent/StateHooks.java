package foretest.agent;

import java.lang.reflect.Field;
import java.util.List;

/** The events in the JDK and in frameworks that lead to shared state. */
final class StateHooks {
  private StateHooks() {}

  static void handle(Hooks.Event event, Object subject, Object second) {
    switch (event) {
      case SPRING_CONTEXT:
        SpringContexts.finding(subject);
        break;
      case SPRING_CONTEXT_FOUND:
        SpringContexts.found();
        break;
      case SPRING_BEAN:
        SpringContexts.using(subject);
        break;
      case SPRING_SINGLETON:
        SpringContexts.keepingSingleton((String) subject, second);
        break;
      case SPRING_ADVISORS:
        SpringContexts.advising((Class<?>) second, (List<?>) subject);
        break;
      case SPRING_POINTCUT:
        MemberLookups.tryingPointcut(subject);
        break;
      case SCAN_COMPONENTS:
        Scans.findingComponents(subject, (String) second);
        break;
      case SCAN_ENTITIES:
        Scans.findingEntities((String) subject);
        break;
      case SCAN_MAPPINGS:
        Scans.findingMappings();
        break;
      case BUILD_STAMP:
        BuildStamps.using((String) second);
        break;
      case SPRING_CACHE:
        SharedState.useKept(subject, StateName.of("org/springframework/cache/Cache", "" + second));
        break;
      case GET_DEFAULT:
        JvmSettings.readingDefault(subject);
        break;
      case CHANGE_SETTING:
        JvmSettings.changing(subject);
        break;
      case GET_NETWORK_SETTING:
        JvmSettings.readingNetworkSettings();
        break;
      case CHANGE_NETWORK_SETTING:
        JvmSettings.changingNetworkSetting(subject);
        break;
      case GET_FIELD:
      case SET_FIELD:
        SharedState.useReflectively((Field) subject, second, event == Hooks.Event.SET_FIELD);
        break;
      case FIELD_VALUE:
        if (SharedObjects.findValue(second) != null) {
          FieldProbes.hold(second, SharedState.idOf((Field) subject));
        }
        break;
      case CONSTRUCTED:
        SharedState.constructedByLibrary(subject);
        break;
      case SERIALISE:
        SharedState.useSerialisedFields(subject);
        break;
      case STORED:
        SharedState.useStored(subject);
        break;
      case USE_MOCK:
      case RESET_MOCK:
        SharedState.useMock(subject, event == Hooks.Event.RESET_MOCK);
        break;
      case READ_METER:
        Meters.read();
        break;
      case SQL:
        if (second != null) {
          Databases.run(subject, (String) second);
        }
        break;
      case OPEN_DATABASE:
        Databases.opening((String) subject);
        break;
      case QUERY:
        Databases.read(subject);
        break;
      case UPDATE:
        Databases.write(subject);
        break;
      default:
        throw new IllegalArgumentException(event.name());
    }
  }
}
