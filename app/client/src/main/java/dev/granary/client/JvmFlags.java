package dev.granary.client;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What a JVM needs to run one of the packaged apps, whether as a child process or in a container. */
public final class JvmFlags {
    /** Arrow needs the first three; the others stand in for the manifest of the app's jar, or silence warnings. */
    private static final List<String> ALWAYS = List.of(
            "--add-opens=java.base/java.nio=ALL-UNNAMED",
            "-Darrow.flight.enable_zero_copy_read=false",
            "--enable-native-access=ALL-UNNAMED",
            "--add-opens=java.base/java.lang=ALL-UNNAMED",
            "--add-opens=java.base/java.lang.invoke=ALL-UNNAMED",
            // Unlike the option of the same name, this is accepted before JDK 23.
            "-Dsun.misc.unsafe.memory.access=allow",
            "-Dfile.encoding=UTF-8");

    /**
     * On Linux these make a low priority a nice value, each with half the weight of the last, and leave the others alone.
     * The JVM would warn that raising a priority needs root, but Granary only lowers them.
     */
    private static final List<String> PRIORITIES = Stream.concat(
                    Stream.of("-XX:-PrintWarnings", "-XX:ThreadPriorityPolicy=1"),
                    IntStream.rangeClosed(Thread.MIN_PRIORITY, Thread.MAX_PRIORITY)
                            .mapToObj(priority -> "-XX:JavaPriority" + priority + "_To_OSPriority="
                                    + (priority < Thread.NORM_PRIORITY ? 22 - 3 * priority : 0)))
            .toList();

    private JvmFlags() {}

    /** The flags for any supported JDK. */
    public static List<String> of(MemoryBudget memory) {
        boolean linux = "Linux".equals(System.getProperty("os.name"));
        return Stream.of(ALWAYS, linux ? PRIORITIES : List.<String>of(), memory.jvmFlags())
                .flatMap(List::stream)
                .toList();
    }
}
