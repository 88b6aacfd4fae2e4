import java.io.FileReader;
import java.lang.management.ManagementFactory;
import weka.classifiers.rules.JRip;
import weka.core.Instances;

/** Prints the CPU seconds and the number of rules of each JRip fit. Arguments: ARFF file, fits. */
public class JRipTimer {
    public static void main(String[] args) throws Exception {
        Instances rows = new Instances(new FileReader(args[0]));
        rows.setClassIndex(rows.numAttributes() - 1);
        var clock = ManagementFactory.getThreadMXBean();
        for (int seed = 0; seed < Integer.parseInt(args[1]); seed++) {
            JRip model = new JRip();
            model.setSeed(seed);
            long start = clock.getCurrentThreadCpuTime();
            model.buildClassifier(rows);
            double seconds = (clock.getCurrentThreadCpuTime() - start) / 1e9;
            System.out.println(seconds + " " + (model.getRuleset().size() - 1));
        }
    }
}
