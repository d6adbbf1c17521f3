/** The running agent, and native versions of Java methods. */
package hotstub;
