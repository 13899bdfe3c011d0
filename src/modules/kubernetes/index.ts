import type { ModuleIndex } from '../contract.ts';

export const kubernetesModules: ModuleIndex = {
  'kubernetes.core.helm': () => import('./helm/helm.ts'),
  'kubernetes.core.helm_info': () => import('./helm/helm-info.ts'),
  'kubernetes.core.helm_repository': () => import('./helm/helm-repository.ts'),
  'kubernetes.core.helm_template': () => import('./helm/helm-template.ts'),
  'kubernetes.core.k8s': () => import('./k8s.ts'),
  'kubernetes.core.k8s_cluster_info': () => import('./k8s-cluster-info.ts'),
  'kubernetes.core.k8s_drain': () => import('./k8s-drain.ts'),
  'kubernetes.core.k8s_info': () => import('./k8s-info.ts'),
  'kubernetes.core.k8s_json_patch': () => import('./k8s-json-patch.ts'),
  'kubernetes.core.k8s_scale': () => import('./k8s-scale.ts'),
  'kubernetes.core.k8s_taint': () => import('./k8s-taint.ts'),
};
