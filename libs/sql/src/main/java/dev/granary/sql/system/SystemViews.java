package dev.granary.sql.system;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Every built-in view. A user's own table or view of the same name hides one. */
public final class SystemViews {
    private static final Map<String, SystemView<?>> ALL = Stream.of(
                    PerformanceViews.all(),
                    GuardViews.all(),
                    TableViews.all(),
                    ColumnViews.all(),
                    PartitionViews.all(),
                    ConstraintViews.all(),
                    IndexViews.all(),
                    SpaceViews.all(),
                    EncryptionViews.all(),
                    KafkaViews.all(),
                    SummaryViews.all(),
                    CubeViews.all(),
                    ObjectViews.all(),
                    MiningViews.all(),
                    SecurityViews.all(),
                    WorkloadViews.all())
            .flatMap(List::stream)
            .collect(Collectors.toUnmodifiableMap(SystemView::name, view -> view));

    private static final SystemView<String> DICTIONARY = new SystemView<String>(
                    "DICTIONARY",
                    facts -> Stream.concat(ALL.keySet().stream(), Stream.of(AuditScan.NAME))
                            .sorted())
            .text("TABLE_NAME", name -> name);

    /** These show nothing of other users, unless to a reader with SELECT ANY DICTIONARY. */
    private static final Set<String> OPEN =
            Set.of("GV$SESSION", "V$ADVICE", "V$DATABASE", "V$MYSTAT", "V$SESSION", "V$SESSTAT", "V$SQL", "V$STATNAME");

    private SystemViews() {}

    /** Whether it can be read without SELECT ANY DICTIONARY. */
    public static boolean isOpen(SystemView<?> view) {
        return OPEN.contains(view.name())
                || !(view.name().startsWith("DBA_") || view.name().startsWith("V$"));
    }

    public static Optional<SystemView<?>> find(String name) {
        return name.equals("DICTIONARY") || name.equals("DICT")
                ? Optional.of(DICTIONARY)
                : Optional.ofNullable(ALL.get(name));
    }

    /** The DBA_, ALL_ and USER_ forms of each view, whose first column says who owns the row. */
    static List<SystemView<?>> inThreeForms(SystemView<?>... views) {
        return Stream.of(views)
                .flatMap(view -> Stream.<SystemView<?>>of(
                        view.as("DBA_" + view.name()), view.as("ALL_" + view.name()), view.own("USER_" + view.name())))
                .toList();
    }
}
