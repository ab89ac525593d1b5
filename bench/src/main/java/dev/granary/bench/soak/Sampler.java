package dev.granary.bench.soak;

import com.sun.tools.attach.AttachNotSupportedException;
import com.sun.tools.attach.VirtualMachine;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryUsage;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/** Measures a child JVM from outside. It needs Linux's /proc. */
public final class Sampler {
    private static final double MIB = 1 << 20;

    /** A JVM puts a heap of a few GiB below this address, so that it can compress pointers, and nothing else lies there. */
    private static final long HEAP_LIMIT = 32L << 30;

    private static final Pattern MAPPING = Pattern.compile("([0-9a-f]+)-[0-9a-f]+ .*");
    private static final Pattern PRIVATE_KIB = Pattern.compile("(?:Anonymous|Swap): +(\\d+) kB");

    private Sampler() {}

    static Map<Resource, Double> ofProcess(long pid, Path folder) throws IOException {
        Path process = Path.of("/proc", String.valueOf(pid));
        Map<Resource, Double> used = ofFolder(folder);
        used.put(Resource.HEAP, heapAfterCollection(pid) / MIB);
        used.put(Resource.NATIVE, mebibytesOutsideHeap(pid));
        used.put(Resource.THREADS, (double) entriesOf(process.resolve("task").toFile()).length);
        used.put(Resource.FILES, (double) entriesOf(process.resolve("fd").toFile()).length);
        return used;
    }

    public static double mebibytesOutsideHeap(long pid) throws IOException {
        return residentOutsideHeap(Files.readAllLines(Path.of("/proc/" + pid + "/smaps"))) / MIB;
    }

    static Map<Resource, Double> ofFolder(Path folder) {
        return new EnumMap<>(Map.of(Resource.DISK, bytesOf(folder.toFile()) / MIB));
    }

    @SuppressWarnings("BanJNDI") // The address comes from a child of this process.
    private static long heapAfterCollection(long pid) throws IOException {
        try (JMXConnector jmx = JMXConnectorFactory.connect(new JMXServiceURL(managementAddress(pid)))) {
            MemoryMXBean memory = ManagementFactory.newPlatformMXBeanProxy(
                    jmx.getMBeanServerConnection(), ManagementFactory.MEMORY_MXBEAN_NAME, MemoryMXBean.class);
            memory.gc();
            // The present usage would count what has been allocated since.
            return ManagementFactory.getPlatformMXBeans(jmx.getMBeanServerConnection(), MemoryPoolMXBean.class).stream()
                    .map(MemoryPoolMXBean::getCollectionUsage)
                    .filter(Objects::nonNull)
                    .mapToLong(MemoryUsage::getUsed)
                    .sum();
        }
    }

    private static String managementAddress(long pid) throws IOException {
        try {
            VirtualMachine machine = VirtualMachine.attach(String.valueOf(pid));
            try {
                return machine.startLocalManagementAgent();
            } finally {
                machine.detach();
            }
        } catch (AttachNotSupportedException refused) {
            throw new IOException(refused.getMessage(), refused);
        }
    }

    /** Pages of libraries and other files are left out, since the system may drop them. */
    static long residentOutsideHeap(List<String> smaps) {
        long kib = 0;
        boolean heap = false;
        for (String line : smaps) {
            Matcher mapping = MAPPING.matcher(line);
            Matcher size = PRIVATE_KIB.matcher(line);
            if (mapping.matches()) {
                heap = Long.compareUnsigned(Long.parseUnsignedLong(mapping.group(1), 16), HEAP_LIMIT) < 0;
            } else if (!heap && size.matches()) {
                kib += Long.parseLong(size.group(1));
            }
        }
        return kib << 10;
    }

    /** Files come and go meanwhile, which {@code Files.walk} would fail on. Libraries that a start unpacks are left out. */
    private static long bytesOf(File entry) {
        if (entry.isDirectory()) {
            return Arrays.stream(entriesOf(entry)).mapToLong(Sampler::bytesOf).sum();
        }
        return entry.getName().matches("libduckdb_java.*|jnilib-.*|sqlite-.*sqlitejdbc.*") ? 0 : entry.length();
    }

    private static File[] entriesOf(File folder) {
        return Objects.requireNonNullElse(folder.listFiles(), new File[0]);
    }
}
