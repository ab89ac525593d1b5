package dev.granary.bench.soak;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The medians of what one process used in the middle third of a run and in the last. The first third is for warming up. */
record Trend(Resource resource, double middle, double last) {
    private static final double TOLERANCE = 0.1;
    private static final int LEAST_SAMPLES = 3;

    /** Empty if the samples are too few, or if a restart in between may have hidden a leak. */
    static Optional<Trend> of(Resource resource, List<Sample> ofOneProcess) {
        List<Sample> judged = ofOneProcess.stream()
                .filter(sample -> sample.passed() >= 1.0 / 3 && sample.used().containsKey(resource))
                .toList();
        Map<Boolean, List<Double>> late = judged.stream()
                .collect(Collectors.partitioningBy(
                        sample -> sample.passed() >= 2.0 / 3,
                        Collectors.mapping(sample -> sample.used().getOrDefault(resource, 0.0), Collectors.toList())));
        boolean restarted = judged.stream().map(Sample::pid).distinct().count() > 1;
        if ((restarted && resource != Resource.DISK)
                || late.values().stream().anyMatch(third -> third.size() < LEAST_SAMPLES)) {
            return Optional.empty();
        }
        return Optional.of(new Trend(
                resource, median(late.getOrDefault(false, List.of())), median(late.getOrDefault(true, List.of()))));
    }

    boolean levelsOff() {
        return last - middle <= Math.max(TOLERANCE * middle, resource.noise);
    }

    private static double median(List<Double> values) {
        return values.stream().sorted().toList().get(values.size() / 2);
    }
}
